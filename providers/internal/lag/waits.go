package lag

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// wait is that of an event, or a statistic of many.
type wait struct {
	length  time.Duration
	atLeast bool
}

// An interval's events are stood for by so many that inTail of them lie beyond the percentile.
const (
	inTail     = 20
	mostEvents = 20_000
)

// waits samples the events that were consumed since a time. So that a consumer
// that has stopped is not judged only by what it finished, it adds those still
// waiting that are late already, or that came before the first sample did.
func (q *queue) waits(from time.Time, s Signal) []wait {
	done, inherited := q.consumed.last(), q.produced[0].Count
	unfinishedAt := done.At.Add(-s.Trail)
	overdue := math.Floor(q.produced.at(unfinishedAt.Add(-s.SLO.Latency)))
	first := q.consumed.upTo(from).Count
	events := max(done.Count, overdue) - first
	waits := make([]wait, int(math.Ceil(min(events, inTail/s.tail(), mostEvents))))
	for i := range waits {
		n := first + (float64(i)+0.5)*events/float64(len(waits))
		ended := unfinishedAt
		if n <= done.Count {
			ended = q.consumed.reached(n, s.Trail)
		}
		waits[i] = wait{length: max(ended.Sub(q.produced.reached(n, 0)), 0), atLeast: n > done.Count || n <= inherited}
	}
	return waits
}

// statistic takes the SLO's, of one or more waits.
func statistic(waits []wait, slo lang.SLO) wait {
	var mean time.Duration
	var bounds int
	for _, w := range waits {
		if mean += w.length / time.Duration(len(waits)); w.atLeast {
			bounds++
		}
	}
	// A few events are under way when counting starts, and they change little.
	mostlyBounds := 2*bounds > len(waits)
	if slo.Percentile == lang.Mean {
		return wait{mean, mostlyBounds}
	}
	slices.SortFunc(waits, func(a, b wait) int { return cmp.Compare(a.length, b.length) })
	rank := int(math.Ceil(float64(slo.Percentile) * float64(len(waits)) / 100))
	w := waits[min(max(rank, 1), len(waits))-1]
	return wait{w.length, mostlyBounds || (w.atLeast && w.length > slo.Latency)}
}
