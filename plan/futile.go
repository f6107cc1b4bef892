package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/history"
)

func (s *sizing) isFutile() bool {
	_, futile := s.futility()
	return futile
}

// futility stops the climb when the SLO is missed and CPU is not why: nothing is
// throttled, or twice the CPU has made no difference.
func (s *sizing) futility() (why Reason, futile bool) {
	tuned := s.options.Tuning.Relief
	newest := s.record.Newest()
	if newest.Condition != history.Steady || !newest.Missed() {
		return why, false
	}
	misses := slices.DeleteFunc(slices.Clone(s.record.Trailing(func(in history.Interval) bool { return in.Missed() })),
		func(in history.Interval) bool { return in.Condition != history.Steady })
	slices.SortStableFunc(misses, func(a, b history.Interval) int { return cmp.Compare(s.allotted(a), s.allotted(b)) })
	richest := misses[len(misses)-1]
	asGood := func(in history.Interval) bool {
		return in.Calm() || (!in.AtLeast && float64(in.Latency.Value) <= tuned.SameLatency*float64(richest.Latency.Value))
	}
	leanest := richest
	if i := slices.IndexFunc(misses, asGood); i >= 0 {
		leanest = misses[i]
	}
	if !asGood(newest) || !richest.Calm() && s.allotted(richest) < tuned.FutileRaise*s.allotted(leanest) {
		return why, false
	}

	evidence := "nothing is throttled"
	if s.allotted(richest) > tuned.SameLatency*s.allotted(leanest) {
		evidence = "more CPU did not help"
	}
	return Reason{CPUNotTheCause, fmt.Sprintf("%s, but %s, so CPU may not be the cause", s.missFacts(newest), evidence)}, true
}

// allotted is the CPU that an interval had for each event a second.
func (s *sizing) allotted(in history.Interval) float64 {
	var total float64
	for i, w := range s.observed {
		total += float64(in.Workers[i].Limit.Value.Or(w.whole))
	}
	return total / float64(in.Rate.Value)
}
