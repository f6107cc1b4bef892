package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// giveBackIfFutile stops the climb when the SLO is missed and CPU is not why:
// nothing is throttled, or twice the CPU has made no difference. It goes back to
// the least CPU that did as well.
func (s *sizing) giveBackIfFutile() bool {
	const (
		doubled = 1.9
		same    = 1.15 // latencies within this factor
	)
	newest := s.record.Newest()
	if newest.Condition != history.Steady || !newest.Missed() {
		return false
	}
	misses := slices.DeleteFunc(slices.Clone(s.record.Trailing(func(in history.Interval) bool { return in.Missed() })),
		func(in history.Interval) bool { return in.Condition != history.Steady })
	slices.SortStableFunc(misses, func(a, b history.Interval) int { return cmp.Compare(s.allotted(a), s.allotted(b)) })
	richest := misses[len(misses)-1]
	asGood := func(in history.Interval) bool {
		return in.Calm() || !in.AtLeast && in.Latency.Value <= same*richest.Latency.Value
	}
	leanest := richest
	if i := slices.IndexFunc(misses, asGood); i >= 0 {
		leanest = misses[i]
	}
	if !asGood(newest) || !richest.Calm() && s.allotted(richest) < doubled*s.allotted(leanest) {
		return false
	}

	evidence := "nothing is throttled"
	if s.allotted(richest) > same*s.allotted(leanest) {
		evidence = "more CPU did not help"
	}
	why := Reason{CPUNotTheCause, fmt.Sprintf("%s, but %s, so CPU may not be the cause", s.missFacts(), evidence)}
	s.warn("misses its SLO: %s. Check memory and garbage collection, I/O, and workers bound to one thread", why.Message)
	growth := max(float64(newest.Rate.Value/leanest.Rate.Value), 1)
	for i, w := range s.observed {
		w.hold(why)
		then, now := leanest.Workers[i].Limit.Value, newest.Workers[i].Limit.Value
		// A little growth is noise, and limits need not follow it.
		if growth > same {
			then = record.Limit(roundUp(growth*float64(then), s.quotas.Step))
		}
		if then.Below(now) {
			w.ask(then.Or(0), always(why))
		}
	}
	return true
}

// allotted is the CPU that an interval had for each event a second.
func (s *sizing) allotted(in history.Interval) float64 {
	var total float64
	for i, w := range s.observed {
		total += float64(in.Workers[i].Limit.Value.Or(w.whole))
	}
	return total / float64(in.Rate.Value)
}
