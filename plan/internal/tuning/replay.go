package tuning

// Replay says how fixed limits are run against the record.
type Replay struct {
	// Busiest is the share of its limit that a worker may use, unless the record
	// shows it meeting the SLO at more. Real engines miss sooner than a queue does.
	Busiest float64 `off:"1"`
	// Luck is how many more e-folds of the wait's tail the worst intervals see than the usual one.
	Luck float64 `off:"0"`
	// Shortfall is the least that a saturated worker's use is multiplied by to give its demand.
	Shortfall float64 `off:"1"`
	// Costlier is the rise in a worker's cost that is taken for a release and not for drift.
	Costlier float64 `off:"1e9"`
	// LumpShare is the share of an unthrottled latency that one lump of work may be.
	LumpShare float64 `off:"1e9"`
}

var defaultReplay = Replay{Busiest: 0.8, Luck: 2, Shortfall: 1.25, Costlier: 1.1, LumpShare: 0.6}
