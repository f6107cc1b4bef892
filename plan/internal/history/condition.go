package history

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Condition says whether an interval's latency is what its limits and load
// would give for good, and if not, why not.
type Condition int

// The conditions. An interval has the first that applies.
const (
	Idle       Condition = iota // no events arrived
	Saturated                   // a worker could not keep up
	Backlogged                  // a queue was left at the end
	Unmeasured                  // the rate or the latency is unknown
	WarmingUp                   // a worker had just started
	Stale                       // the latency looks back to before a limit changed
	Draining                    // it began with a queue
	Failing                     // too many events failed for the latency to speak for all
	Censored                    // the latency is only known to be above a value within the SLO
	Changing                    // a limit is unknown, or changed within it by more than one raise of the guard
	Steady
)

const (
	// saturation is the share of throttled periods beyond which a worker is
	// taken not to keep up, and fullUse the share of its limit.
	saturation = 0.9
	fullUse    = 0.985
	// calm is the share of throttled periods too small to show in any percentile.
	calm = 0.005
)

// IsSaturated reports whether the worker wanted more CPU than it had nearly all the time.
func IsSaturated(s record.WorkerSample) bool {
	if s.Throttled.Known {
		return s.Throttled.Value > saturation
	}
	return s.Usage.Known && s.Limit.Value != record.NoLimit && float64(s.Usage.Value) > fullUse*float64(s.Limit.Value)
}

// FellBehind reports whether the worker was saturated, and not merely throttled
// often in an interval that met the SLO with CPU to spare.
func FellBehind(s record.WorkerSample, verdict record.Verdict) bool {
	return IsSaturated(s) && (!metLatency(verdict) || isFull(s))
}

func metLatency(verdict record.Verdict) bool {
	return verdict == record.Met || verdict == record.Failing
}

// Queued is the wait beyond which events are taken to stand in a queue.
func Queued(slo lang.SLO) time.Duration { return max(2*slo.Latency, time.Second) }

// IsCalm reports whether the worker is known to have been held back hardly ever.
func IsCalm(s record.WorkerSample) bool {
	return s.Limit == record.Some(record.NoLimit) || s.Throttled.Known && s.Throttled.Value < calm
}

// Calm reports whether no limit had a part in the interval's latency.
func (in Interval) Calm() bool {
	return !slices.ContainsFunc(in.Workers, func(s record.WorkerSample) bool { return !IsCalm(s) })
}

// ShowsThrottling reports whether limits have lately, or at a peak, been tight enough to move the latency.
func (r Record) ShowsThrottling() bool {
	const felt = 0.1 // of periods
	shows := func(in Interval) bool {
		return in.Condition == Steady && in.any(func(s record.WorkerSample) bool { return s.Throttled.Value > felt })
	}
	return slices.ContainsFunc(r.Recent, shows) || slices.ContainsFunc(r.Peaks, shows)
}

// ShowsDemand reports whether the workers used what the interval's rate asks of
// them: no less for want of CPU, and no more to catch up or warm up.
func (in Interval) ShowsDemand() bool {
	switch in.Condition {
	case Saturated, Backlogged, Draining:
		return false
	default:
		return in.Rate.Known && !in.any(func(s record.WorkerSample) bool { return s.WarmingUp })
	}
}

// SameLimits reports whether two intervals had the same limits.
func (in Interval) SameLimits(other Interval) bool {
	return slices.EqualFunc(in.Workers, other.Workers, func(a, b record.WorkerSample) bool { return a.Limit == b.Limit })
}

// Queued is how long the events left waiting took to arrive, if a gauge says.
func (in Interval) Queued() (queued time.Duration, known bool) {
	if !in.Backlog.Known || in.Rate.Value <= 0 {
		return 0, false
	}
	const longest = 24 * time.Hour
	return time.Duration(min(in.Backlog.Value/float64(in.Rate.Value), longest.Seconds()) * float64(time.Second)), true
}

func (in Interval) any(match func(record.WorkerSample) bool) bool {
	return slices.ContainsFunc(in.Workers, match)
}

// classify sets the condition of consecutive intervals.
func (r Record) classify(intervals []Interval) {
	var previous *Interval
	var changed time.Time // when the limits last did
	for i := range intervals {
		in := &intervals[i]
		if previous != nil && !in.SameLimits(*previous) {
			changed = previous.End
		}
		in.Condition = r.condition(*in, previous, changed)
		previous = in
	}
}

func (r Record) condition(in Interval, previous *Interval, changed time.Time) Condition {
	// Clocks and rounding move the ends of intervals a little, hence the slack.
	reaches := func(window time.Duration) bool {
		return previous != nil && in.End.Add(min(in.End.Sub(previous.End), in.Window)/4-window).Before(changed)
	}
	met := metLatency(in.Verdict)
	queued, _ := in.Queued()
	switch {
	case in.any(func(s record.WorkerSample) bool { return FellBehind(s, in.Verdict) }) && !reaches(in.Window):
		return Saturated
	case in.Rate == record.Some[lang.Rate](0):
		return Idle
	case queued > Queued(r.SLO) && !met:
		return Backlogged
	case !in.Rate.Known || !in.Latency.Known:
		return Unmeasured
	case in.any(func(s record.WorkerSample) bool { return s.WarmingUp }):
		return WarmingUp
	case reaches(max(in.Window, in.LatencyWindow)):
		return Stale
	case previous != nil && leftQueue(*previous) && in.End.Sub(previous.End) < 2*in.Window && !met:
		return Draining
	case in.Failing:
		return Failing
	case in.Verdict == record.Censored:
		return Censored
	case in.any(func(s record.WorkerSample) bool { return !s.Limit.Known || s.GuardRaises > 1 }):
		return Changing
	default:
		return Steady
	}
}

func isFull(s record.WorkerSample) bool {
	s.Throttled = record.Maybe[lang.Share]{}
	return IsSaturated(s)
}

func leftQueue(in Interval) bool { return in.Condition == Saturated || in.Condition == Backlogged }
