package tuning

import "math"

// Probe says when one worker is tried with less than the model would give it.
type Probe struct {
	// Every so many intervals, so that the last probe has been seen before the next.
	Every int `off:"0"`
	// LeastGain is the share of the topology's CPU that is worth a change.
	LeastGain float64 `off:"0"`
	// MostRisk is in budgets, since a probe lasts one interval.
	MostRisk float64 `off:"100"`
	// MostSpent is the share of the budget past which none is left for probes.
	MostSpent float64 `off:"100"`
	// Hope is the log of how much less bursty than it seems the worker may be.
	Hope float64 `off:"-"`
}

var defaultProbe = Probe{Every: 4, LeastGain: 0.004, MostRisk: 4, MostSpent: 0.5, Hope: math.Ln2}
