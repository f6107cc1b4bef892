// Package tuning holds the planner's tuned constants in one value, so that the
// benchmarks can measure what each earns.
//
// Fields are numbers or booleans. The ablation sets a boolean to false, and a
// number to the value in its tag, `off:"VALUE"`, which turns its rule off. It
// halves and doubles a number with no tag. It passes over one with `off:"-"`,
// which no simulated watch depends on, or which only details another's rule.
package tuning

// Tuning has a group for each part of the planner, and each group a file.
type Tuning struct {
	Risk       Risk
	Search     Search
	Demand     Demand
	Load       Load
	Forecast   Forecast
	Latency    Latency
	Scatter    Scatter
	Prediction Prediction
	Relief     Relief
	Lending    Lending
	Replay     Replay  `off:"-"` // the generated weeks put it to the test
	Caution    Caution `off:"-"` // every simulated topology has a signal
}

// Default is what vrb plans with.
func Default() Tuning {
	return Tuning{
		Risk:       defaultRisk,
		Search:     defaultSearch,
		Demand:     defaultDemand,
		Load:       defaultLoad,
		Forecast:   defaultForecast,
		Latency:    defaultLatency,
		Scatter:    defaultScatter,
		Prediction: defaultPrediction,
		Relief:     defaultRelief,
		Lending:    defaultLending,
		Replay:     defaultReplay,
		Caution:    defaultCaution,
	}
}
