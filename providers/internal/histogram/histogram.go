// Package histogram does arithmetic on cumulative buckets, as Prometheus
// exposes them: subtract two readings, add series up, then take a quantile.
//
// A quantile that the bounds cannot place on one side of its target is marked as
// a lower bound, so that a guess never passes for a verdict. Nothing here changes
// its arguments.
package histogram

import "slices"

// Bucket counts the events at or below a bound.
type Bucket struct {
	UpperBound float64
	Count      float64
}

// Buckets are sorted by bound, and the last bound is +Inf.
type Buckets []Bucket

// Count is the number of events in all.
func (b Buckets) Count() float64 {
	if len(b) == 0 {
		return 0
	}
	return b[len(b)-1].Count
}

// Since gives the events counted after an earlier reading of the same series.
// It fails if a count fell or the bounds changed, as they do on a restart.
func (b Buckets) Since(earlier Buckets) (gained Buckets, ok bool) {
	if len(b) != len(earlier) {
		return nil, false
	}
	gained = slices.Clone(b)
	for i, before := range earlier {
		if b[i].UpperBound != before.UpperBound || b[i].Count < before.Count {
			return nil, false
		}
		gained[i].Count -= before.Count
	}
	return gained, true
}

// Sum adds series up. It keeps the bounds that all of them have, since only
// there is the total known.
func Sum(series ...Buckets) Buckets {
	if len(series) == 0 {
		return nil
	}
	total := slices.Clone(series[0])
	for _, next := range series[1:] {
		total = add(total, next)
	}
	return total
}

func add(a, b Buckets) Buckets {
	total := make(Buckets, 0, min(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].UpperBound < b[0].UpperBound:
			a = a[1:]
		case b[0].UpperBound < a[0].UpperBound:
			b = b[1:]
		default:
			total = append(total, Bucket{a[0].UpperBound, a[0].Count + b[0].Count})
			a, b = a[1:], b[1:]
		}
	}
	return total
}
