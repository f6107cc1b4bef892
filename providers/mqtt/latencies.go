package mqtt

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
	"github.com/vrebalance/vrb/state/record"
)

// Bins are 9% wide, and reach a thousandth of the SLO and 65,000 times it. One ends at the SLO, so the verdict is exact.
const (
	binsPerDoubling = 8
	binOfSLO        = 10 * binsPerDoubling
	bins            = binOfSLO + 16*binsPerDoubling
)

// latencies are those of one interval.
type latencies struct {
	slo     lang.SLO
	counts  [bins]float64
	count   float64
	sum     float64 // in milliseconds
	slowest time.Duration
}

func (l *latencies) add(latency time.Duration, weight float64) {
	bin := binOfSLO + math.Ceil(binsPerDoubling*math.Log2(float64(max(latency, 1))/float64(l.slo.Latency)))
	l.counts[int(min(max(bin, 0), bins-1))] += weight
	l.count, l.sum = l.count+weight, l.sum+weight*float64(record.MillisecondsOf(latency))
	l.slowest = max(l.slowest, latency)
}

// statistic is the SLO's, of latencies of which there must be some.
func (l *latencies) statistic() record.Milliseconds {
	if l.slo.Percentile == lang.Mean {
		return record.Milliseconds(l.sum / l.count)
	}
	target := float64(record.MillisecondsOf(l.slo.Latency))
	buckets, total := make(histogram.Buckets, bins), 0.0
	for bin, count := range l.counts {
		total += count
		buckets[bin] = histogram.Bucket{UpperBound: target * math.Exp2(float64(bin-binOfSLO)/binsPerDoubling), Count: total}
	}
	buckets[bins-1].UpperBound = math.Inf(1)
	estimate, _ := buckets.Quantile(float64(l.slo.Percentile)/100, target)
	return min(record.Milliseconds(estimate.Value), record.MillisecondsOf(l.slowest))
}
