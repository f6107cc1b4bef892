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

// lately is how many intervals a trend is first looked for in.
const lately = 30

// BacklogTrend reports whether there is a backlog of more events than arrive
// within the SLO, and it has moved by as many. One that stands still is a stale
// gauge. One that falls has yet to drain, or has lost a partition.
func (r Record) BacklogTrend() (Trend, bool) {
	least := max(float64(r.Newest().Rate.Value)*max(r.SLO.Latency, time.Second/10).Seconds(), 1)
	backlogs := readings(r.Recent, func(in Interval) record.Maybe[float64] { return in.Backlog })
	t := trendOf(backlogs[max(len(backlogs)-lately, 0):])
	if rise := t.To - t.From; rise > t.noise && rise <= least { // slowly, so look further back
		t = trendOf(backlogs)
	}
	return t, t.To > least && math.Abs(t.To-t.From) > max(least, t.noise)
}

// FailureTrend reports whether a thousandth more of the events fail than did
// lately, or than is usual within a horizon. It is in events a second.
func (r Record) FailureTrend(horizon time.Duration) (Trend, bool) {
	const felt = 0.001
	share := func(in Interval) record.Maybe[float64] {
		return record.Maybe[float64]{Value: float64(in.Failures.Value / max(in.Rate.Value, in.Failures.Value, 1e-9)), Known: in.Failures.Known && in.Rate.Known}
	}
	shares := readings(r.Recent, share)
	t := trendOf(shares[max(len(shares)-lately, 0):])
	older, _ := slices.BinarySearchFunc(r.Peaks, r.Newest().End.Add(-horizon), func(in Interval, t time.Time) int { return in.End.Compare(t) })
	for _, usual := range [][]float64{shares, readings(r.Peaks[older:], share)} {
		if len(usual) > 1 {
			slices.Sort(usual)
			t.From = min(t.From, usual[(len(usual)-1)/2])
		}
	}
	rate := float64(max(r.Newest().Rate.Value, r.Newest().Failures.Value))
	return Trend{From: t.From * rate, To: t.To * rate}, t.To-t.From > max(felt, t.noise)
}

func readings(intervals []Interval, gauge func(Interval) record.Maybe[float64]) (values []float64) {
	for _, in := range intervals {
		if reading := gauge(in); reading.Known {
			values = append(values, reading.Value)
		}
	}
	return values
}

// trendOf is from the median of the earlier readings to the newest. Its noise is
// how far a gauge that goes both ways does so as a rule.
func trendOf(values []float64) Trend {
	const usualChanges = 3
	if len(values) < 2 {
		return Trend{}
	}
	newest, before := values[len(values)-1], slices.Clone(values[:len(values)-1])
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
