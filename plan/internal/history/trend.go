package history

import (
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// Trend is how a gauge has lately moved.
type Trend struct {
	From, To float64
	noise    float64
}

// BacklogTrend reports whether there is a backlog of more events than arrive
// within the SLO, and it has moved by as many. One that stands still is a stale
// gauge. One that falls has yet to drain, or has lost a partition.
func (r Record) BacklogTrend() (Trend, bool) {
	least := max(float64(r.Newest().Rate.Value)*max(r.SLO.Latency, time.Second/10).Seconds(), 1)
	t := r.trend(func(in Interval) record.Maybe[float64] { return in.Backlog })
	return t, t.To > least && math.Abs(t.To-t.From) > max(least, t.noise)
}

// FailureTrend reports whether more events fail than did, by a thousandth of them.
func (r Record) FailureTrend() (Trend, bool) {
	t := r.trend(func(in Interval) record.Maybe[float64] {
		return record.Maybe[float64]{Value: float64(in.Failures.Value), Known: in.Failures.Known}
	})
	return t, t.To-t.From > max(float64(r.Newest().Rate.Value)/1000, t.noise)
}

// trend is from the median of the earlier readings to the newest. Its noise is
// how far a gauge that goes both ways does so as a rule.
func (r Record) trend(gauge func(Interval) record.Maybe[float64]) Trend {
	const lately, usualChanges = 30, 3
	var values []float64
	for _, in := range r.Recent[max(len(r.Recent)-lately, 0):] {
		if reading := gauge(in); reading.Known {
			values = append(values, reading.Value)
		}
	}
	if len(values) < 2 {
		return Trend{}
	}
	newest, before := values[len(values)-1], values[:len(values)-1]
	rises, falls := []float64{0}, []float64{0}
	for i := 1; i < len(before); i++ {
		rises, falls = append(rises, max(before[i]-before[i-1], 0)), append(falls, max(before[i-1]-before[i], 0))
	}
	for _, series := range [][]float64{before, rises, falls} {
		slices.Sort(series)
	}
	usual := len(falls) * 3 / 4
	return Trend{From: before[(len(before)-1)/2], To: newest, noise: usualChanges * min(rises[usual], falls[usual])}
}
