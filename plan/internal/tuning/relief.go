package tuning

// Relief says what a topology gets where the optimiser has no steady state to go by.
type Relief struct {
	// SaturatedRaise is the least that a saturated worker's limit is multiplied by.
	SaturatedRaise float64 `off:"1"`
	// Headroom multiplies a demand that the model has not seen hold.
	Headroom float64 `off:"1"`
	// DrainWithin is the share of an interval in which a backlog is to be worked off.
	DrainWithin float64 `off:"1e9"`
	// MostLent bounds the multiple of its demand that a worker gets for that.
	MostLent float64 `off:"1e3"`
	// LeastServed bounds how far a growing queue is taken to show the demand beyond a limit.
	LeastServed float64 `off:"1"`
	// BlindlyServed is assumed where no latency or backlog tells.
	BlindlyServed float64 `off:"-"`
	// Troublesome is a share of throttled periods that could well make events time out.
	Troublesome float64 `off:"-"`
	// Noticeable is the growth in load to follow while the latency covers an earlier limit.
	Noticeable float64 `off:"-"`

	// Raising is futile when FutileRaise times the CPU leaves the latency within a factor of SameLatency.
	FutileRaise float64 `off:"-"`
	SameLatency float64 `off:"-"`

	// After IdlePatience intervals with no events, limits halve down to IdleHeadroom times the use.
	IdlePatience int     `off:"-"`
	IdleHeadroom float64 `off:"-"`
}

var defaultRelief = Relief{
	SaturatedRaise: 1.5, Headroom: 1.3, DrainWithin: 0.7, MostLent: 3, LeastServed: 0.25, BlindlyServed: 0.6,
	Troublesome: 0.1, Noticeable: 1.05, FutileRaise: 1.9, SameLatency: 1.15, IdlePatience: 3, IdleHeadroom: 2,
}
