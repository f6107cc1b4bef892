package tuning

// Burst says how a worker that needs more headroom than the others is told from them.
type Burst struct {
	// Window is the number of steady intervals whose throttling counts.
	Window int `off:"1000"`
	// Memory is the share of their weight that one more interval keeps.
	Memory float64 `off:"1"`
	// Unseen is a share of throttled periods that an interval may well not show.
	Unseen float64 `off:"-"`
	// Telling is the share of throttled periods that counts in full; fewer are mostly chance.
	Telling float64 `off:"0.002"`
	// Refined is the most workers whose burst the latencies correct, since each costs three fits.
	Refined int `off:"0"`
	// FewestPoints are needed for that.
	FewestPoints int `off:"0"`
	// Doubt is the standard deviation of the log of a burst before it.
	Doubt float64 `off:"-"`
}

var defaultBurst = Burst{Window: 120, Memory: 0.95, Unseen: 0.002, Telling: 0.1, Refined: 8, FewestPoints: 6, Doubt: 0.7}
