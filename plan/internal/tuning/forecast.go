package tuning

// Forecast says how the log of a rate or of a cost is followed.
type Forecast struct {
	// Damping is the share of a trend that lasts one more step.
	Damping float64 `off:"0"`
	// JumpDeviations is the error, in standard deviations, that starts a new course.
	JumpDeviations float64 `off:"1000"`
	// SmallestJump keeps the noise of a very calm series from counting as jumps.
	SmallestJump float64 `off:"0"`
	// JumpWindow is the number of steps that tell how rough the series now is.
	JumpWindow int `off:"1000"`
	// JumpDoubt is the share of a fresh jump that may yet be added or undone.
	JumpDoubt float64 `off:"0"`
	// MeanAfterJump takes a young course's mean as its level, which is surer than its first value.
	MeanAfterJump bool
	// Memory is the share of past errors that one more step keeps.
	Memory float64 `off:"1"`
}

var defaultForecast = Forecast{
	Damping: 0.95, JumpDeviations: 4, SmallestJump: 0.1, JumpWindow: 60, JumpDoubt: 0.2, MeanAfterJump: true,
	Memory: 0.97,
}
