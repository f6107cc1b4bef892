package bo

import (
	"math"

	"github.com/vrebalance/vrb/plan/internal/student"
)

// outcome is a belief about the log of one interval's latency. Each side has its
// own spread, since latency can fall little and rise far.
type outcome struct{ median, below, above float64 }

// mixture is outcomes that are equally likely.
type mixture []outcome

// tail is the chance of a log latency above a value.
func (m mixture) tail(value float64) (chance float64) {
	for _, o := range m {
		spread := o.above
		if value < o.median {
			spread = o.below
		}
		chance += student.Tail((value - o.median) / spread)
	}
	return chance / float64(len(m))
}

// quantile is the log latency that a share p of intervals stay below.
func (m mixture) quantile(p float64) float64 {
	const rounds = 20
	z := student.Quantile(p)
	low, high := math.Inf(1), math.Inf(-1)
	for _, o := range m {
		own := o.median + min(z, 0)*o.below + max(z, 0)*o.above
		low, high = min(low, own), max(high, own)
	}
	for range rounds {
		if middle := (low + high) / 2; m.tail(middle) > 1-p {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}
