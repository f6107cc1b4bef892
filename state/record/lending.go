package record

import "github.com/vrebalance/vrb/lang"

// Lending is what the lender saw of a worker in one interval, and gave it.
type Lending struct {
	Headroom Headroom   // that it was told to keep
	Lent     Usage      // the mean of the limit above the base
	Stalled  lang.Share // of the time
	// Trough and Peak are the lowest and highest use over a few seconds.
	Trough, Peak Usage
}

// Headroom is a limit over the use that it is for.
type Headroom float64

// Lent sums the loans of every replica, as if each had the busiest one's.
func (o Observation) Lent() (total Usage) {
	for _, sample := range o.Workers {
		total += sample.Lending.Value.Lent * Usage(sample.Replicas.Or(1))
	}
	return total
}
