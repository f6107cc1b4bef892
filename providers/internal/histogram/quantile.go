package histogram

import (
	"math"
	"slices"
)

const (
	// boundSlack covers a bound that went through a float32 or a change of unit.
	boundSlack = 1e-6
	// RankSlack keeps rounding from making exactly enough events one too few.
	RankSlack = 1e-12
)

// Estimate is a quantile, in the unit of the bounds.
type Estimate struct {
	Value float64
	// AtLeast is set where the quantile is only known to be above Value: beyond
	// the last finite bound, or in a bucket that has the target inside it.
	AtLeast bool
	// AtMost is the end of the bucket that has the target inside it, or else 0.
	AtMost float64
}

// Quantile estimates the value below which a share q of the events lie, for q
// above 0 and at most 1. It takes events to be spread evenly within a bucket,
// and the first bucket to start at 0, but that guess never decides on which side
// of the target the value is. It fails if there are no events.
func (b Buckets) Quantile(q, target float64) (estimate Estimate, ok bool) {
	if b.Count() <= 0 {
		return Estimate{}, false
	}
	rank := q * b.Count()
	var below Bucket
	for _, bucket := range b {
		if math.IsInf(bucket.UpperBound, 1) {
			break
		}
		if bucket.Count >= rank*(1-RankSlack) {
			return Between(below.UpperBound, bucket.UpperBound, interpolate(below, bucket, rank), target), true
		}
		below = bucket
	}
	return Estimate{Value: snap(below.UpperBound, target), AtLeast: true}, true
}

func interpolate(below, bucket Bucket, rank float64) float64 {
	start := min(below.UpperBound, bucket.UpperBound)
	share := (rank - below.Count) / (bucket.Count - below.Count)
	return start + min(share, 1)*(bucket.UpperBound-start)
}

// Between takes a guess at a quantile that is above lower and at most upper. It
// keeps the guess only if those bounds are on one side of the target.
func Between(lower, upper, guess, target float64) Estimate {
	switch lower, upper = snap(lower, target), snap(upper, target); {
	case upper <= target:
		return Estimate{Value: min(guess, target)}
	case lower >= target:
		return Estimate{Value: max(guess, math.Nextafter(target, upper))}
	default:
		return Estimate{Value: lower, AtLeast: true, AtMost: upper}
	}
}

// IsAt reports whether a bound was meant to be the target.
func IsAt(bound, target float64) bool { return math.Abs(bound-target) <= boundSlack*target }

func snap(bound, target float64) float64 {
	if IsAt(bound, target) {
		return target
	}
	return bound
}

// Split adds a bound at which the exact count is known.
func (b Buckets) Split(at Bucket) Buckets {
	above := slices.IndexFunc(b, func(bucket Bucket) bool { return snap(bucket.UpperBound, at.UpperBound) > at.UpperBound })
	under := slices.IndexFunc(b, func(bucket Bucket) bool { return snap(bucket.UpperBound, at.UpperBound) >= at.UpperBound })
	return slices.Concat(b[:under], Buckets{at}, b[above:])
}

// Scaled gives the same counts with their bounds in another unit.
func (b Buckets) Scaled(factor float64) Buckets {
	scaled := slices.Clone(b)
	for i := range scaled {
		scaled[i].UpperBound *= factor
	}
	return scaled
}
