// Package tuning holds the planner's tuned constants in one value, so that the
// benchmarks can measure what each earns.
//
// Fields are numbers or booleans. A tag `off:"VALUE"` gives the value that turns
// a field's rule off; the ablation halves and doubles a field that has none.
package tuning

// Tuning has a group for each part of the planner, and each group a file.
type Tuning struct {
	Risk Risk
}

// Default is what vrb plans with.
func Default() Tuning {
	return Tuning{
		Risk: defaultRisk,
	}
}
