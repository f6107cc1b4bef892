package main

import (
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

// result is all that was seen in a trial, its warm-up included.
type result struct {
	trial
	batches []chain.Batch
	flooded []chain.Batch // of the flooded topology
	seconds []second
	changes []int // of each worker's base, if the peer is the vrb command
}

// score is the figures of the time measured, in one round or several.
type score struct {
	latencies         []time.Duration // of each batch, sorted
	late              int             // batches, which are all of one size
	intervals, missed int
	used, charged     cgroup.Millicores
	throughput        float64 // of the flooded topology, in events a second
	changes           []int
}

func (r *result) score() (s score) {
	type tally struct{ all, late int }
	intervals := make([]tally, (r.length+r.interval-1)/r.interval)
	for _, b := range r.batches {
		if !r.measures(b.Due) {
			continue
		}
		s.latencies = append(s.latencies, b.Latency)
		in := &intervals[(b.Due-r.warmUp)/r.interval]
		in.all++
		if b.Latency > r.slo {
			in.late++
		}
	}
	slices.Sort(s.latencies)
	for _, in := range intervals {
		s.late += in.late
		if 20*in.late > in.all { // its p95 is above the SLO
			s.missed++
		}
	}
	measured := r.seconds[r.warmUp/time.Second:]
	for _, a := range slices.Concat(measured...) {
		s.used += a.used / cgroup.Millicores(len(measured))
		s.charged += a.charged() / cgroup.Millicores(len(measured))
	}
	for _, b := range r.flooded {
		if b.Latency != chain.Never && r.measures(b.Due+b.Latency) {
			s.throughput += float64(r.batch) / r.length.Seconds()
		}
	}
	s.intervals, s.changes = len(intervals), r.changes
	return s
}

// pool joins rounds of one length.
func pool(rounds []score) (s score) {
	n := float64(len(rounds))
	s.changes = make([]int, len(rounds[0].changes))
	for _, round := range rounds {
		s.latencies = append(s.latencies, round.latencies...)
		s.late += round.late
		s.intervals += round.intervals
		s.missed += round.missed
		s.used += round.used / cgroup.Millicores(n)
		s.charged += round.charged / cgroup.Millicores(n)
		s.throughput += round.throughput / n
		for i, count := range round.changes {
			s.changes[i] += count
		}
	}
	slices.Sort(s.latencies)
	return s
}

func (s score) lateShare() float64 { return float64(s.late) / float64(max(len(s.latencies), 1)) }

func (s score) chargeRatio() float64 { return float64(s.charged / s.used) }

// percentile is by nearest rank, and 0 of no batches.
func (s score) percentile(p float64) time.Duration {
	if len(s.latencies) == 0 {
		return 0
	}
	return s.latencies[int(math.Ceil(p*float64(len(s.latencies))/100))-1]
}

// beats is true of both fewer late events and less CPU.
func (s score) beats(other score) bool {
	return s.lateShare() < other.lateShare() && s.charged < other.charged
}

// results are those of a run, in the order of its trials.
type results []*result

// standing is a peer's score over its rounds of one scenario.
type standing struct {
	score
	trial  trial // the first
	rounds int
}

func (all results) of(scenario string) (standings []standing) {
	rounds := map[string][]score{}
	for _, r := range all {
		if r.scenario.name != scenario {
			continue
		}
		if rounds[r.peer.name] == nil {
			standings = append(standings, standing{trial: r.trial})
		}
		rounds[r.peer.name] = append(rounds[r.peer.name], r.score())
	}
	for i, s := range standings {
		own := rounds[s.trial.peer.name]
		standings[i].score, standings[i].rounds = pool(own), len(own)
	}
	return standings
}
