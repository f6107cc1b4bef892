package tuning

// Latency is the prior over log(latency − floor), and says what it is fitted to.
type Latency struct {
	// Slope against the log of the pressure is what a cut is expected to cost.
	Slope float64
	// CurveSpread lets the line bend into a cliff.
	CurveSpread float64 `off:"0"`
	// PressureLength is how sharply, in log pressure.
	PressureLength float64
	// RateLength, in log rate, lets the curve differ from one load to another.
	RateLength float64 `off:"1000"`
	// WanderSpread lets the curve follow a machine as it changes.
	WanderSpread float64 `off:"0"`
	// AgeLength is how slowly, in intervals.
	AgeLength float64 `off:"-"`
	// Noise is the usual standard deviation of one interval.
	Noise float64
	// FloorMargin is in milliseconds: throttling adds tens or nothing, so far smaller changes are noise.
	FloorMargin float64
	// Floors are tried for the latency that no CPU removes, such as a network's.
	Floors bool
	// Outlier is the surprise, in standard deviations, past which a point is distrusted.
	Outlier float64 `off:"1000"`
	// CliffPoints: a miss with fewer points at a higher pressure is the cliff, and no outlier.
	CliffPoints int `off:"0"`
	// PastLastBucket multiplies a latency that is only a lower bound.
	PastLastBucket float64 `off:"-"`
	// MostPoints bounds the cost of a fit, which is their cube.
	MostPoints int
	// NewestPoints of them are the newest, and the rest the least alike, so that a peak is not forgotten.
	NewestPoints int `off:"1000"`
}

var defaultLatency = Latency{
	Slope: 0.7, CurveSpread: 0.5, PressureLength: 1, RateLength: 2, WanderSpread: 0.05, AgeLength: 15,
	Noise: 0.15, FloorMargin: 10, Floors: true, Outlier: 2.5, CliffPoints: 4,
	PastLastBucket: 1.5, MostPoints: 56, NewestPoints: 24,
}
