package machine

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
)

// Latencies are counted in eight bins to a doubling, as a Prometheus native
// histogram usually has, from 1 µs to 50 days. The leading bits of a float64 are
// such a scale, and cost no logarithm.
const (
	binBits  = 3
	binCount = 42 << binBits
	binShift = 52 - binBits
	shortest = 1024 // nanoseconds
)

var firstBin = math.Float64bits(shortest) >> binShift

// Tally counts a flow's events.
type Tally struct {
	Offered   float64
	Delivered float64
	Late      float64 // delivered after the SLO's latency
	Waited    float64 // the sum of the latencies, in nanoseconds
	Bins      [binCount]float64
}

func (t *Tally) deliver(events float64, latency, slo time.Duration) {
	t.Delivered += events
	t.Waited += events * float64(latency)
	if latency > slo {
		t.Late += events
	}
	bin := math.Float64bits(float64(max(latency, shortest)))>>binShift - firstBin
	t.Bins[min(bin, binCount-1)] += events
}

// Follows reports whether no count has fallen since an earlier tally.
func (t *Tally) Follows(earlier *Tally) bool {
	for i := range t.Bins {
		if t.Bins[i] < earlier.Bins[i] {
			return false
		}
	}
	return t.Offered >= earlier.Offered
}

// Since gives what was counted after an earlier tally.
func (t *Tally) Since(earlier *Tally) *Tally {
	gained := *t
	gained.Offered -= earlier.Offered
	gained.Delivered -= earlier.Delivered
	gained.Late -= earlier.Late
	gained.Waited -= earlier.Waited
	for i := range gained.Bins {
		gained.Bins[i] -= earlier.Bins[i]
	}
	return &gained
}

// Quantile is the SLO's percentile in milliseconds, as a scrape would give it of
// a histogram that has a bound at the SLO.
func (t *Tally) Quantile(slo lang.SLO) (histogram.Estimate, bool) {
	inTime := histogram.Bucket{UpperBound: float64(slo.Latency) / float64(time.Millisecond), Count: t.Delivered - t.Late}
	return t.buckets().Split(inTime).Quantile(float64(slo.Percentile)/100, inTime.UpperBound)
}

func (t *Tally) buckets() histogram.Buckets {
	buckets := make(histogram.Buckets, binCount)
	count := 0.0
	for i, events := range t.Bins {
		count += events
		bound := math.Float64frombits((firstBin + uint64(i) + 1) << binShift)
		buckets[i] = histogram.Bucket{UpperBound: bound / float64(time.Millisecond), Count: count}
	}
	buckets[binCount-1].UpperBound = math.Inf(1)
	return buckets
}

// Strain is above 1 exactly when the events missed the SLO, and grows with the
// miss. Events that go in while none come out are a miss.
func (t *Tally) Strain(slo lang.SLO) float64 {
	switch {
	case t.Delivered == 0 && t.Offered > 0:
		return math.Inf(1)
	case t.Delivered == 0:
		return 0
	case slo.Percentile == lang.Mean:
		return t.Waited / t.Delivered / float64(slo.Latency)
	}
	return 100 * t.Late / (t.Delivered * (100 - float64(slo.Percentile)))
}
