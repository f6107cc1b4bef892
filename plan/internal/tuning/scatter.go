package tuning

// Scatter says how the noise in the warped latency is learnt from the model's errors.
type Scatter struct {
	// Prior is the standard deviation to expect where nothing has been seen.
	Prior float64
	// PriorWeight is how many intervals that counts for.
	PriorWeight float64 `off:"0.1"`
	// Width is in log pressure: latency is steady where limits are loose and wild where they are tight.
	Width float64 `off:"1000"`
	// HalfLife, in intervals, lets old errors fade.
	HalfLife float64 `off:"1000000"`
	// Wildest is the error that one outlier may count for, unless a second is larger.
	Wildest float64 `off:"1000"`
	// Ignorance discounts an error that had no other point near, which is not noise.
	Ignorance bool
}

var defaultScatter = Scatter{Prior: 0.2, PriorWeight: 4, Width: 0.5, HalfLife: 200, Wildest: 1, Ignorance: true}
