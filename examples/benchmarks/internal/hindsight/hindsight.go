// Package hindsight searches for the least fixed CPU that holds a week's rerun.
//
// It searches on the hardest minutes, and gives only limits that have held the
// whole week. The search is local, so a slightly lower total may exist.
package hindsight

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
	"github.com/vrebalance/vrb/lang"
)

const step lang.Millicores = 10

// rounds are the strides, as shares of a limit, between one audit and the next.
var rounds = [][]float64{{0.16, 0.06}, {0.03, 0.015}}

// Least gives limits in multiples of 10m.
func Least(ctx context.Context, w *week.Week) (week.Limits, error) {
	s := search{week: w}
	var limits week.Limits
	for i := range w.Workers {
		demand := slices.Sorted(slices.Values(w.Demand(i)))
		s.floors = append(s.floors, floor(w, i))
		limits = append(limits, max(lang.Millicores(1.4*demand[len(demand)-w.Allowed()/2]+50).RoundUp(step), s.floors[i]))
	}
	for round, shares := range rounds {
		var err error
		if s.audit, err = newAudit(ctx, w, limits); err != nil {
			return nil, err
		}
		if round == 0 {
			s.audit.widen()
		}
		if limits, err = s.restore(ctx, limits, shares[0]); err != nil {
			return nil, err
		}
		if limits, err = s.descend(ctx, limits, shares); err != nil {
			return nil, err
		}
	}
	return s.verify(ctx, limits)
}

// verify raises limits by as little as it can until they hold the whole week.
func (s search) verify(ctx context.Context, limits week.Limits) (_ week.Limits, err error) {
	for {
		if s.audit, err = newAudit(ctx, s.week, limits); err != nil || s.audit.holds {
			return limits, err
		}
		if limits, err = s.restore(ctx, limits, 0.02); err != nil {
			return nil, err
		}
	}
}

// floor rules out limits that hold the SLO only because nobody counts the work
// that they leave undone. Every worker gets its mean demand. One on a side
// branch, whose events cannot decide a p95, must also have no backlog in all but
// the budget's minutes.
func floor(w *week.Week, worker int) lang.Millicores {
	demand := w.Demand(worker)
	limit := lang.Millicores(stat.Mean(demand, nil)).RoundUp(step)
	for w.Workers[worker].Side && minutesBehind(demand, limit) > w.Allowed() {
		limit += step
	}
	return limit
}

func minutesBehind(demand []float64, limit lang.Millicores) (minutes int) {
	backlog := 0.0
	for _, asked := range demand {
		if backlog = max(backlog+asked-float64(limit), 0); backlog > 0 {
			minutes++
		}
	}
	return minutes
}
