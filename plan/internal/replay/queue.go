package replay

import (
	"cmp"
	"math"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
)

// Work arrives in lumps: batches, windows and pauses. A worker with demand d and
// limit q then has a queue whose wait falls off exponentially, with a mean of
// lump·d / (2·q·(q−d)). Waits along a chain add in squares, since what one quota
// has smoothed passes the next freely.

// meanWait is in seconds, for a limit above the demand.
func (s *sample) meanWait(limit float64) float64 {
	return float64(s.lump*s.demand) / (2 * limit * (limit - float64(s.demand)))
}

// waits are the mean waits of the workers along a chain.
type waits struct{ squares, ahead float64 }

// add counts one worker's. A quota lets a worker run at full speed until it is
// spent, which is the more of a head start the less of a core it is.
func (w *waits) add(wait, limit float64) {
	const least = 0.2
	w.squares, w.ahead = w.squares+wait*wait, w.ahead+wait*wait*max(1-limit/1000, least)
}

// delay is what they add to a latency, in seconds, at some multiple of their mean.
func (w waits) delay(multiple, headStart float64) float64 {
	if w.squares == 0 {
		return 0
	}
	return max(multiple*math.Sqrt(w.squares)-headStart*w.ahead/w.squares, 0)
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
	throttled := make([]*interval, 0, len(r.intervals))
	var tightest *interval
	for t := range r.intervals {
		in := &r.intervals[t]
		switch s := &in.samples[worker]; {
		case !in.shows(s) || s.use >= s.limit || s.guarded:
		case s.throttled > telling && s.throttled < most:
			throttled = append(throttled, in)
		case s.throttled == 0 && (tightest == nil || s.use/s.limit > tightest.samples[worker].use/tightest.samples[worker].limit):
			tightest = in
		}
	}
	if len(throttled) >= enough {
		return medianOf(thinned(throttled), func(in *interval) float64 { return in.impliedLump(worker, float64(in.samples[worker].throttled)) }), true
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
	rate := cmp.Or(float64(in.rate.Value), 1) // as in [interval.costOf]
	return history.ImpliedBurst(rate, float64(s.use), float64(s.limit), throttled)
}

// lumpsByVariance goes by the part of the changes in use that the next interval
// takes back. That is chance, where drift and a change of load would last.
func (r *Replay) lumpsByVariance(worker int) float64 {
	const enough, outlier, leastChance = 8, 25, 0.2
	changes := make([]float64, 0, len(r.intervals)) // scaled so that their variance is twice a lump; NaN where there is none
	var squares []float64
	for t := 1; t < len(r.intervals); t++ {
		in, previous := &r.intervals[t], &r.intervals[t-1]
		change := math.NaN()
		if s, before := &in.samples[worker], &previous.samples[worker]; in.shows(s) && previous.shows(before) && in.follows(previous) {
			use := (s.use + before.use) / 2
			change = float64(s.use-before.use) * math.Sqrt(in.seconds/float64(use)/in.costOf(use))
			if t%(len(r.intervals)/sampled+1) == 0 {
				squares = append(squares, change*change)
			}
		}
		changes = append(changes, change)
	}
	if len(squares) < enough {
		return math.Inf(1)
	}
	most := outlier * median(squares)
	var pairs, all, undone float64
	for t := 1; t < len(changes); t++ {
		if a, b := changes[t-1], changes[t]; a*a <= most && b*b <= most {
			pairs, all, undone = pairs+1, all+b*b/2, undone-a*b
		}
	}
	if pairs < enough {
		return math.Inf(1)
	}
	// A short record cannot tell the two apart.
	doubt := 4 * all / math.Sqrt(pairs)
	return min(max(undone+doubt, leastChance*all), all) / pairs
}

// lumpByLatency is the worker's part of an interval's latency, at one core.
func (r *Replay) lumpByLatency(in *interval, worker int) float64 {
	s := &in.samples[worker]
	return 1000 * r.tuned.Replay.LumpShare * r.free(in) * float64(s.growth*s.demand/max(in.demand, 1e-3))
}
