package tuning

// Search bounds the limits that are tried for the next interval.
type Search struct {
	// Stride is the multiple of the highest pressure that met the SLO which one cut may reach.
	Stride float64 `off:"100"`
	// Creep, in log pressure, lets limits that have never mattered tighten, however noisy the latency.
	Creep float64 `off:"0"`
	// NearEnough, in log pressure, stops raising the other workers where one is stuck at its bound.
	NearEnough float64 `off:"0"`
	// Busiest is the utilisation beyond which one interval cannot show a steady state.
	Busiest float64 `off:"1"`
}

var defaultSearch = Search{Stride: 4, Creep: 0.3, NearEnough: 0.03, Busiest: 0.96}
