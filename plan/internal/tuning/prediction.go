package tuning

// Prediction shapes the range that a plan shows. No limit depends on it.
type Prediction struct {
	// Prior is the spread of log latency to expect on a side where no error has been seen.
	Prior float64 `off:"0.001"`
	// Width is in log pressure: latency is steady where limits are loose and wild where they are tight.
	Width float64 `off:"1000"`
	// Recency is the extra weight of the latest errors, since a busy neighbour comes and goes.
	Recency float64 `off:"0"`
	// Spell is how long that lasts, in intervals.
	Spell float64 `off:"-"`
	// Surprise widens the upper side, where the first interval of a spell falls.
	Surprise float64 `off:"1"`
	// Fullest is the utilisation past which more demand makes a queue, and no more pressure.
	Fullest float64 `off:"-"`
	// Give is the demand beyond its limit that a real worker absorbs, by working in larger batches.
	Give float64 `off:"-"`
	// QueueSpread is the spread of the log of the wait in a queue.
	QueueSpread float64 `off:"-"`
}

var defaultPrediction = Prediction{Prior: 0.3, Width: 1, Recency: 20, Spell: 3, Surprise: 1.15, Fullest: 0.97, Give: 0.2, QueueSpread: 0.2}
