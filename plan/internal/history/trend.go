package history

import (
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// Rise is how far a gauge has lately risen.
type Rise struct{ From, To float64 }

// BacklogRise reports whether the backlog has grown by more events than arrive
// within the SLO. One that is large and stands still is a stale gauge.
func (r Record) BacklogRise() (Rise, bool) {
	least := max(float64(r.Newest().Rate.Value)*max(r.SLO.Latency, time.Second/10).Seconds(), 1)
	return r.rise(least, func(in Interval) record.Maybe[float64] { return in.Backlog })
}

// FailureRise reports whether more events fail than did, by a thousandth of them.
func (r Record) FailureRise() (Rise, bool) {
	return r.rise(float64(r.Newest().Rate.Value)/1000, func(in Interval) record.Maybe[float64] {
		return record.Maybe[float64]{Value: float64(in.Failures.Value), Known: in.Failures.Known}
	})
}

// rise compares the newest reading with the median of those before it, and
// allows for how much the gauge changes as a rule.
func (r Record) rise(least float64, gauge func(Interval) record.Maybe[float64]) (Rise, bool) {
	const lately, usualChanges = 30, 3
	var values []float64
	for _, in := range r.Recent[max(len(r.Recent)-lately, 0):] {
		if reading := gauge(in); reading.Known {
			values = append(values, reading.Value)
		}
	}
	if len(values) < 2 {
		return Rise{}, false
	}
	newest, before := values[len(values)-1], values[:len(values)-1]
	falls := []float64{0}
	for i := 1; i < len(before); i++ {
		falls = append(falls, math.Max(before[i-1]-before[i], 0))
	}
	slices.Sort(falls)
	slices.Sort(before)
	rise := Rise{From: before[(len(before)-1)/2], To: newest}
	return rise, rise.To-rise.From > max(least, usualChanges*falls[len(falls)*3/4])
}
