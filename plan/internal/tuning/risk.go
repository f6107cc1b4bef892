package tuning

// Risk says how likely a miss may be under the limits for the next interval.
type Risk struct {
	// BudgetShare is aimed for, which leaves the rest for what no model foresees.
	BudgetShare float64 `off:"1"`
}

var defaultRisk = Risk{BudgetShare: 0.5}
