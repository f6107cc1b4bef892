package replay

import (
	"cmp"
	"slices"

	"github.com/vrebalance/vrb/state/record"
)

// sampled is how many intervals are enough for a median.
const sampled = 400

// findSlack takes the latency that no limit removes from each interval that was
// not throttled, and for the others from the busiest of those. It reports
// false if there is none, and then takes the lowest latency.
func (r *Replay) findSlack() (seen bool) {
	const unknown = -1
	target := r.slo.Latency.Seconds()
	free := make([]*interval, 0, len(r.intervals))
	lowest := target
	for t := range r.intervals {
		in := &r.intervals[t]
		in.slack = unknown
		switch throttled := in.tightest.Known; {
		case in.verdict == record.Met && throttled:
			lowest = min(lowest, in.waited())
		case in.verdict == record.Met:
			in.slack = target - in.waited()
		case in.verdict == record.Censored && !throttled:
			in.slack = 0
		}
		if in.slack != unknown {
			free = append(free, in)
		}
	}
	usual := target - lowest
	if len(free) > 0 {
		free = thinned(free)
		slices.SortFunc(free, func(a, b *interval) int { return cmp.Compare(a.demand, b.demand) })
		usual = medianOf(free[len(free)*3/4:], func(in *interval) float64 { return in.slack })
	}
	for t := range r.intervals {
		if in := &r.intervals[t]; in.slack == unknown {
			in.slack = usual
		}
	}
	return len(free) > 0
}

// lengthenService takes from the slack the time by which a costlier lump takes longer on a whole core.
func (r *Replay) lengthenService() {
	for t := range r.intervals {
		in := &r.intervals[t]
		for w := range in.samples {
			if s := &in.samples[w]; s.growth > 1 {
				in.slack = max(in.slack-float64(s.lump*(1-1/s.growth))/1000, 0)
			}
		}
	}
}

// waited is the latency in seconds.
func (in *interval) waited() float64 { return float64(in.latency.Value) / 1000 }

// free is the latency, in seconds, with no limits.
func (r *Replay) free(in *interval) float64 { return r.slo.Latency.Seconds() - in.slack }

// throttledInterval is a latency, and the wait that a queue puts down to the recorded limits.
type throttledInterval struct {
	*interval
	wait float64
}

// inferSlack is for a record in which every interval was throttled.
func (r *Replay) inferSlack() {
	throttled := r.throttledIntervals()
	if len(throttled) < few {
		return
	}
	quarter := max(len(throttled)/4, few)
	slack := max(r.slo.Latency.Seconds()-unexplained(throttled[:quarter], throttled[len(throttled)-quarter:]), 0)
	for t := range r.intervals {
		r.intervals[t].slack = slack
	}
}

// unexplained is the latency of the mildest intervals, less as much of their wait
// as latency is seen to follow. It does not follow that of a worker on a side
// branch, whose raise must not pay for cuts in the others.
func unexplained(mildest, worst []throttledInterval) float64 {
	latencyOf, waitOf := func(in throttledInterval) float64 { return in.waited() }, func(in throttledInterval) float64 { return in.wait }
	latency, wait := medianOf(mildest, latencyOf), medianOf(mildest, waitOf)
	var felt float64
	if more := medianOf(worst, waitOf) - wait; more > 0 {
		felt = min(max((medianOf(worst, latencyOf)-latency)/more, 0), 1)
	}
	return max(latency-felt*wait, latency/4)
}

// throttledIntervals are some of the steady ones, mildest first.
func (r *Replay) throttledIntervals() (all []throttledInterval) {
	var steady []*interval
	for t := range r.intervals {
		if in := &r.intervals[t]; in.tightest.Known && !in.queued && in.latency.Known {
			steady = append(steady, in)
		}
	}
	for _, in := range thinned(steady) {
		var recorded waits
		for _, s := range in.samples {
			s.demand, s.lump = s.use, s.lump/s.growth
			if s.limit > s.use {
				recorded.add(s.meanWait(float64(s.limit)), float64(s.limit))
			}
		}
		if recorded.squares > 0 {
			all = append(all, throttledInterval{in, recorded.delay(r.tail(), 0)})
		}
	}
	slices.SortFunc(all, func(a, b throttledInterval) int { return cmp.Compare(a.wait, b.wait) })
	return all
}

// thinned keeps enough evenly spaced values for a median, in place.
func thinned[T any](values []T) []T {
	n := min(len(values), sampled)
	for i := range n {
		values[i] = values[i*len(values)/n]
	}
	return values[:n]
}

func medianOf[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return median(values)
}
