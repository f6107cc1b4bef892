package tuning

// Scatter says how the noise in the warped latency is learnt from the model's errors.
type Scatter struct {
	// Prior is the standard deviation to expect where nothing has been seen.
	Prior float64
	// PriorWeight is how many intervals that counts for.
	PriorWeight float64 `off:"0.1"`
	// Wildest is the error that one outlier may count for, unless a second is larger.
	Wildest float64 `off:"1000"`
}

var defaultScatter = Scatter{Prior: 0.2, PriorWeight: 4, Wildest: 1}
