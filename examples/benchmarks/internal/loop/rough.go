package loop

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// Rough is the simplest lender that works: a little above smoothed use, and a
// loan to the whole chain for each tick in which any worker stalled.
func Rough() Rule {
	const (
		every     = 50 * time.Millisecond
		headroom  = 1.25
		loan      = 2.5
		smoothing = 0.05 // so that it remembers about a second
	)
	var smoothed []cgroup.Millicores
	return Rule{Every: every, Burst: true, Next: func(ticks []Tick) (limits []cgroup.Millicores) {
		factor := cgroup.Millicores(headroom)
		if slices.ContainsFunc(ticks, func(t Tick) bool { return t.Stalled > 0 }) {
			factor *= loan
		}
		for i, t := range ticks {
			if i == len(smoothed) {
				smoothed = append(smoothed, t.Limit/headroom)
			}
			smoothed[i] += smoothing * (t.Use - smoothed[i])
			limits = append(limits, factor*smoothed[i])
		}
		return limits
	}}
}
