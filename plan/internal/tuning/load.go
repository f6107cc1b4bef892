package tuning

// Load says what rate to expect in the next interval, beyond its forecast.
type Load struct {
	// Spread is the error to expect of a forecast that has no record yet.
	Spread float64
	// ForgivenJumps are no habit: to keep CPU ready for so few would cost more than the misses do.
	ForgivenJumps int `off:"1000"`
	// Days are searched for a step at this hour, which no trend foresees.
	Days int `off:"0"`
	// SmallestStep is the factor that tells such a step from a ramp.
	SmallestStep float64 `off:"-"`
}

var defaultLoad = Load{Spread: 0.03, ForgivenJumps: 4, Days: 3, SmallestStep: 1.15}
