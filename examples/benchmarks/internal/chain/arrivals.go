package chain

import (
	"math/rand/v2"
	"time"
)

// Rate gives the batches a second at a time since the start.
type Rate func(time.Duration) float64

// Arrivals gives the times at which batches are due, with exponential gaps.
func Arrivals(rate Rate, length time.Duration, seed uint64) (due []time.Duration) {
	const slice = 10 * time.Millisecond // within which the rate is taken as constant
	dice := rand.New(rand.NewPCG(seed, 0))
	next := dice.ExpFloat64() // in batches expected, from the start of the slice
	for at := time.Duration(0); at < length; at += slice {
		expected := rate(at) * slice.Seconds()
		for ; next < expected; next += dice.ExpFloat64() {
			due = append(due, at+time.Duration(next/expected*float64(slice)))
		}
		next -= expected
	}
	return due
}
