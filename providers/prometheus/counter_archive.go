package prometheus

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/lag"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// samplesPerQuery keeps the answer small, since it has every sample of every partition.
	samplesPerQuery = time.Hour
	// lookBack is how much further than the SLO an event's arrival is looked
	// for. One that came earlier is known to be late without it.
	lookBack = 5 * time.Minute
)

var errOneSample = errors.New("its series have too few samples to tell how often they are scraped")

// readCounters is readTraffic for produced and consumed. It asks for the samples
// themselves, since a query's steps would blur when each was taken.
func (q *inquiry) readCounters(observations []record.Observation) {
	intervals := max(int(samplesPerQuery/q.stretch.Interval), 1)
	for first := 0; first < len(observations); first += intervals {
		q.replayCounters(q.stretch.Part(first, intervals), observations[first:])
	}
	if selector := q.metrics.Failures; !selector.IsZero() {
		for i, rate := range q.eventRates(figureOf(failuresRole, selector), selector) {
			observations[i].Failures = scaled[lang.Rate](rate, 1)
		}
	}
}

func (q *inquiry) replayCounters(part providers.Stretch, observations []record.Observation) {
	from, to := part.Start.Add(-q.slo.Latency-q.metrics.CommitInterval-lookBack), part.End(part.Count-1)
	ofProduced, ofConsumed := figureOf(producedRole, q.metrics.Produced), figureOf(consumedRole, q.metrics.Consumed)
	produced, consumed := q.tracks(ofProduced, q.metrics.Produced, from, to), q.tracks(ofConsumed, q.metrics.Consumed, from, to)
	step := max(produced.step(), consumed.step())
	if produced.step() == 0 || consumed.step() == 0 {
		for range part.Count {
			q.doubt(ofProduced, produced.problem())
			q.doubt(ofConsumed, consumed.problem())
		}
		return
	}
	p := partitioningOf(produced.labels, consumed.labels)
	unaddedProduced, unaddedConsumed := produced.by(p, step), consumed.by(p, step)
	for partition, samples := range unaddedProduced {
		// Clients make a series at its first event, and Kafka has no offset before one.
		if _, known := unaddedConsumed[partition]; !known && samples[len(samples)-1].Count == 0 {
			unaddedConsumed[partition] = samples
		}
	}
	ledger := lag.NewLedger(lag.Signal{SLO: q.slo.SLO, Step: step, Trail: q.metrics.CommitInterval})
	settle := func(from, to time.Time) (record.Traffic, error) {
		unaddedProduced.addUpTo(to, ledger.Produced)
		unaddedConsumed.addUpTo(to, ledger.Consumed)
		return ledger.Settle(from, to)
	}
	_, _ = settle(from, part.Start) // which only sets the scene
	for i := range part.Count {
		var err error
		observations[i].Traffic, err = settle(part.End(i-1), part.End(i))
		q.doubt(figure{name: "the wait from produced to consumed"}, err)
	}
}

// track is the samples of a series, oldest first.
type track []lag.Sample

// tracks are the series of one counter. None is empty.
type tracks struct {
	labels  []model.LabelSet
	samples []track
}

// tracks leaves out samples that read -1 or NaN, as where there is no offset.
func (q *inquiry) tracks(f figure, selector lang.Selector, from, to time.Time) (found tracks) {
	if !q.answered(f) {
		return tracks{}
	}
	r, err := q.samples(selector, from, to)
	if q.note(f, q.server.warningsIn(r), err); err != nil {
		return tracks{}
	}
	for _, series := range r.Data.Result {
		var t track
		for _, point := range series.Values {
			if at := point.Timestamp.Time(); isAmount(float64(point.Value)) && (len(t) == 0 || at.After(t[len(t)-1].At)) {
				t = append(t, lag.Sample{At: at, Count: float64(point.Value)})
			}
		}
		if len(t) > 0 {
			found.labels, found.samples = append(found.labels, series.Metric), append(found.samples, t)
		}
	}
	return found
}

// step is the usual time between samples, or 0 if no series has two.
func (ts tracks) step() time.Duration {
	var gaps []time.Duration
	for _, t := range ts.samples {
		for i := 1; i < len(t); i++ {
			gaps = append(gaps, t[i].At.Sub(t[i-1].At))
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	usual := gaps[len(gaps)/2]
	return cmp.Or(usual.Round(10*time.Millisecond), usual) // less the jitter of scrapes
}

func (ts tracks) problem() error {
	switch {
	case len(ts.samples) == 0:
		return errNoSeries
	case ts.step() == 0:
		return errOneSample
	default:
		return nil
	}
}

// partitionTracks has one for each partition.
type partitionTracks map[string]track

// by sums the series of each partition, at the times of the one with the most samples.
func (ts tracks) by(p partitioning, step time.Duration) partitionTracks {
	members := map[string][]track{}
	for i, t := range ts.samples {
		partition := p.of(ts.labels[i])
		members[partition] = append(members[partition], t)
	}
	sums := partitionTracks{}
	for partition, all := range members {
		for _, tick := range slices.MaxFunc(all, func(a, b track) int { return len(a) - len(b) }) {
			sum := lag.Sample{At: tick.At}
			for _, t := range all {
				sum.Count += t.at(tick.At, step)
			}
			sums[partition] = append(sums[partition], sum)
		}
	}
	return sums
}

// at is 0 far from any sample, so that a sum which loses a series goes back.
func (t track) at(at time.Time, step time.Duration) float64 {
	near := step * 5 / 2
	i, exact := slices.BinarySearchFunc(t, at, func(s lag.Sample, at time.Time) int { return s.At.Compare(at) })
	switch {
	case exact:
		return t[i].Count
	case i == 0 || at.Sub(t[i-1].At) > near:
		return 0
	case i == len(t) || t[i].At.Sub(t[i-1].At) > near:
		return t[i-1].Count
	default:
		return t[i-1].Count + (t[i].Count-t[i-1].Count)*float64(at.Sub(t[i-1].At))/float64(t[i].At.Sub(t[i-1].At))
	}
}

// addUpTo hands over the samples up to a time, and keeps the rest.
func (p partitionTracks) addUpTo(end time.Time, add func(string, lag.Sample)) {
	for partition, t := range p {
		for ; len(t) > 0 && !t[0].At.After(end); t = t[1:] {
			add(partition, t[0])
		}
		p[partition] = t
	}
}
