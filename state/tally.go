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
		tally.Add(o.Verdict(slo))
	}
	return tally, err
}

// Add counts one interval.
func (t *Tally) Add(verdict record.Verdict) {
	switch verdict {
	case record.Missed:
		t.Intervals++
		t.Misses++
	case record.Met:
		t.Intervals++
	default:
		t.Undecided++
	}
}
