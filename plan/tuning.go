package plan

import "github.com/vrebalance/vrb/plan/internal/tuning"

// Tuning holds the planner's tuned constants. Only the benchmarks change them.
type Tuning = tuning.Tuning

// DefaultTuning is what a plan is made with unless [Options] say otherwise.
func DefaultTuning() Tuning { return tuning.Default() }
