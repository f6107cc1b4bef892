package tuning

// Risk says how likely a miss may be under the limits for the next interval.
type Risk struct {
	// BudgetShare is aimed for, which leaves the rest for what no model foresees.
	BudgetShare float64 `off:"1"`
	// MostTightening bounds how far that shrinks when misses outrun the budget.
	MostTightening float64 `off:"1"`
	// Credit is intervals to come, so that one early miss does not spend the budget.
	Credit int `off:"0"`
	// Leeway multiplies the risk that standing limits may have, or noise would change them all the time.
	Leeway float64 `off:"1"`
	// Settled is the number of steady intervals before which a topology yields CPU to others.
	Settled int `off:"-"`
	// CloseEnough is the saving that is not worth a change of limits.
	CloseEnough float64 `off:"0"`
}

var defaultRisk = Risk{BudgetShare: 0.5, CloseEnough: 0.03, MostTightening: 4, Credit: 100, Leeway: 2, Settled: 10}
