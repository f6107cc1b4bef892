package tuning

// Lending says which base a worker gets while a lender follows its load, and how freely it is lent to.
type Lending struct {
	// Base is the share of the lowest use that a new base is.
	Base float64
	// A base is cut once it is more than Wasteful times the lowest use, and raised
	// once it has been under Meagre times that for Patience intervals.
	Wasteful, Meagre float64
	Patience         int
	// Reserve times its peak is kept clear of the bases of less pressing workers, for a step in load.
	Reserve float64 `off:"0"`
	// Close is the share of the SLO beyond which an interval counts as CloseMiss of a miss.
	Close     float64 `off:"1"`
	CloseMiss float64 `off:"-"`
	// Spill is how much a miss says of the next headroom up.
	Spill float64 `off:"0"`
}

var defaultLending = Lending{Base: 0.9, Wasteful: 1.15, Meagre: 0.6, Patience: 10, Reserve: 3, Close: 0.8, CloseMiss: 0.25, Spill: 0.3}
