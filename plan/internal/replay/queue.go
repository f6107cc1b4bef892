package replay

import (
	"math"

	"github.com/vrebalance/vrb/lang"
)

// Work arrives in lumps: batches, windows and pauses. A worker with demand d and
// limit q then has a queue whose wait falls off exponentially, with a mean of
// lump·d / (2·q·(q−d)). Waits along a chain add in squares, since what one quota
// has smoothed passes the next freely.

const (
	cfsPeriod = 0.1 // seconds
	// headStart is the wait that a quota forgives, by letting a worker run at full speed until it is spent.
	headStart = cfsPeriod / 2
)

// meanWait is in seconds, for a limit above the demand.
func (s *sample) meanWait(limit float64) float64 {
	return float64(s.lump*s.demand) / (2 * limit * (limit - float64(s.demand)))
}

// lateShare is the share of events that the SLO lets be late.
func (r *Replay) lateShare() float64 {
	if r.slo.Percentile == lang.Mean {
		return 1 / math.E // that wait longer than the mean
	}
	return max(1-float64(r.slo.Percentile)/100, 1e-6)
}

// tail is the wait at the SLO's percentile, in mean waits.
func (r *Replay) tail() float64 { return -math.Log(r.lateShare()) }

// findLumps sizes a worker's lumps by its throttling. Failing that they are the
// largest that its use, its latency and the lack of throttling all allow.
func (r *Replay) findLumps(worker int) {
	perCost, seen := r.lumpsByThrottling(worker)
	if !seen {
		perCost = min(perCost, r.lumpsByVariance(worker))
	}
	for t := range r.intervals {
		in := &r.intervals[t]
		s := &in.samples[worker]
		lump := perCost * in.costOf(s.demand)
		if !seen {
			lump = min(lump, r.lumpByLatency(in, worker))
		}
		s.lump = float32(min(lump, math.MaxFloat32/math.MaxInt32))
	}
}

// costOf is the CPU for each event, so that a lump is a number of events. With no rate it is the use.
func (in *interval) costOf(use float32) float64 {
	if in.rate.Value <= 0 {
		return float64(use)
	}
	return float64(use) / float64(in.rate.Value)
}

// lumpsByThrottling gives the events in a lump. If the worker was hardly ever
// throttled, it gives the most that would have gone unseen.
func (r *Replay) lumpsByThrottling(worker int) (events float64, seen bool) {
	const unseen, telling, most, enough = 0.002, 0.01, 0.6, 5
	var implied []float64
	var tightest *interval
	for t := range r.intervals {
		in := &r.intervals[t]
		switch s := &in.samples[worker]; {
		case !in.shows(s) || s.use >= s.limit || s.guarded:
		case s.throttled > telling && s.throttled < most:
			implied = append(implied, float64(t))
		case s.throttled == 0 && (tightest == nil || s.use/s.limit > tightest.samples[worker].use/tightest.samples[worker].limit):
			tightest = in
		}
	}
	if n := len(implied); n >= enough {
		for i := range min(n, sampled) {
			in := &r.intervals[int(implied[i*n/min(n, sampled)])]
			implied[i] = in.impliedLump(worker, float64(in.samples[worker].throttled))
		}
		return median(implied[:min(n, sampled)]), true
	}
	if tightest == nil {
		return math.Inf(1), false
	}
	return tightest.impliedLump(worker, unseen), false
}

// shows reports whether a sample's use is what a steady load asked for.
func (in *interval) shows(s *sample) bool {
	return s.measured && s.use > 0 && !s.warmingUp && !in.queued && !in.idle()
}

func (in *interval) impliedLump(worker int, throttled float64) float64 {
	s := &in.samples[worker]
	z := 2 * (math.Sqrt(2-math.Log(throttled)) - math.Sqrt2)
	deviation := float64(s.limit-s.use) / z
	return cfsPeriod * deviation * deviation / float64(s.use) / in.costOf(s.use)
}

// lumpsByVariance puts all of the change in use from one interval to the next down to chance.
func (r *Replay) lumpsByVariance(worker int) float64 {
	const enough, medianOfChiSquare = 8, 0.455
	var implied []float64
	for t := 1; t < len(r.intervals); t += len(r.intervals)/sampled + 1 {
		in, previous := &r.intervals[t], &r.intervals[t-1]
		if s, before := &in.samples[worker], &previous.samples[worker]; in.shows(s) && previous.shows(before) && in.follows(previous) {
			change, use := float64(s.use-before.use), (s.use+before.use)/2
			implied = append(implied, change*change/2*in.seconds/float64(use)/in.costOf(use))
		}
	}
	if len(implied) < enough {
		return math.Inf(1)
	}
	return median(implied) / medianOfChiSquare
}

// lumpByLatency is the worker's part of an interval's latency, at one core.
func (r *Replay) lumpByLatency(in *interval, worker int) float64 {
	var total float32
	for w := range in.samples {
		total += in.samples[w].demand
	}
	s := &in.samples[worker]
	free := r.slo.Latency.Seconds() - in.slack
	return 1000 * r.tuned.Replay.LumpShare * free * float64(s.growth*s.demand/max(total, 1e-3))
}
