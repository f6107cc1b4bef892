package tuning

// Demand is the prior over a worker's use of CPU at a rate.
type Demand struct {
	// Share of the use is taken to grow with the rate, until the rate has varied.
	Share float64 `off:"1"`
	// ShareSpread is the doubt of that.
	ShareSpread float64 `off:"0.001"`
	// Drift is the change in cost to expect from one interval to the next.
	Drift float64
	// Wander is how far to expect the cost to stray in a day.
	Wander float64 `off:"-"`
	// Lasting is the number of intervals that outweigh Wander, or the cost before a jump.
	Lasting int `off:"-"`
	// AssumedUtilisation is how busy a worker of unknown use is taken to have been
	// under the tightest limit that met the SLO. It makes the boldest cut a tenth.
	AssumedUtilisation float64 `off:"-"`
}

var defaultDemand = Demand{
	Share: 0.9, ShareSpread: 0.15, Drift: 0.025,
	Wander: 0.06, Lasting: 30, AssumedUtilisation: 0.8,
}
