package state

import (
	"context"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Tally counts intervals against an SLO.
type Tally struct {
	Intervals int // known to have met the SLO or missed it
	Misses    int
	Undecided int // the others
}

// Tally counts a topology's intervals that end within the span.
func (s *Store) Tally(ctx context.Context, topology string, slo lang.SLO, span Span) (Tally, error) {
	observations, err := query(ctx, s, func(tx *transaction) ([]record.Observation, error) {
		return tx.traffic(topology, span, "ASC", everyRow)
	})
	var tally Tally
	for _, o := range observations {
		tally.Add(o.Traffic, slo)
	}
	return tally, err
}

// Add counts one interval.
func (t *Tally) Add(traffic record.Traffic, slo lang.SLO) {
	switch {
	case !traffic.Latency.Known || !traffic.IsAt(slo.Percentile):
		t.Undecided++
	case traffic.Latency.Value > record.MillisecondsOf(slo.Latency):
		t.Intervals++
		t.Misses++
	case traffic.AtLeast || failuresHideTheTail(traffic, slo.Percentile):
		t.Undecided++
	default:
		t.Intervals++
	}
}

// failuresHideTheTail reports whether more events failed than the percentile
// lets be slow, so that the latency of the survivors proves nothing.
func failuresHideTheTail(traffic record.Traffic, percentile lang.Percentile) bool {
	var tolerated lang.Rate
	if percentile != lang.Mean {
		tolerated = traffic.Rate.Or(0) * lang.Rate(1-percentile/100)
	}
	return traffic.Failures.Or(0) > tolerated
}
