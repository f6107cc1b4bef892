package hindsight

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
	"github.com/vrebalance/vrb/lang"
)

const (
	tradesTried = 3
	// overshoot allows for each millicore of a raise helping less than the last.
	overshoot = 1.15
)

type search struct {
	week   *week.Week
	floors week.Limits
	audit  *audit
}

// move is a change to one worker's limit.
type move struct {
	worker int
	limits week.Limits
	score
	// slope is the strain that goes with each millicore less in the total.
	slope float64
}

// with changes one limit, within its bounds.
func (s search) with(limits week.Limits, worker int, change lang.Millicores) week.Limits {
	limits = slices.Clone(limits)
	limits[worker] = min(max(limits[worker]+change, s.floors[worker]), s.week.Workers[worker].Most())
	return limits
}

// strideOf is a share of a limit, which may be negative, and at least a step.
func strideOf(limit lang.Millicores, share float64) lang.Millicores {
	steps := max(math.Round(math.Abs(share)*float64(limit)/float64(step)), 1)
	return step * lang.Millicores(math.Copysign(steps, share))
}

func (s search) scaled(limits week.Limits, share float64) week.Limits {
	for i, limit := range limits {
		limits = s.with(limits, i, strideOf(limit, share))
	}
	return limits
}

// moves tries a stride on each worker, and gives the gentlest slope first.
func (s search) moves(ctx context.Context, limits week.Limits, share float64) (moves []move, _ error) {
	now, err := s.audit.score(ctx, limits)
	if err != nil {
		return nil, err
	}
	for i, limit := range limits {
		m := move{worker: i, limits: s.with(limits, i, strideOf(limit, share))}
		if m.limits[i] == limit {
			continue
		}
		if m.score, err = s.audit.score(ctx, m.limits); err != nil {
			return nil, err
		}
		m.slope = (m.strain - now.strain) / float64(s.week.CPU(limits)-s.week.CPU(m.limits))
		moves = append(moves, m)
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.slope, b.slope) })
	return moves, nil
}

// restore raises limits until they hold the hard minutes: one worker's if that
// is enough, and otherwise everybody's, in ever longer strides.
func (s search) restore(ctx context.Context, limits week.Limits, share float64) (week.Limits, error) {
	for ; ; share *= 1.5 {
		if now, err := s.audit.score(ctx, limits); err != nil || now.holds {
			return limits, err
		}
		raises, err := s.moves(ctx, limits, share)
		if err != nil {
			return nil, err
		}
		if len(raises) == 0 {
			return nil, errors.New("no limits hold the week")
		}
		if raises = slices.DeleteFunc(raises, func(m move) bool { return !m.holds }); len(raises) > 0 {
			return slices.MinFunc(raises, func(a, b move) int { return s.cheaper(a.limits, b.limits) }).limits, nil
		}
		limits = s.scaled(limits, share/2)
	}
}

func (s search) cheaper(a, b week.Limits) int { return cmp.Compare(s.week.CPU(a), s.week.CPU(b)) }

// descend lowers limits that hold for as long as they still do.
func (s search) descend(ctx context.Context, limits week.Limits, shares []float64) (week.Limits, error) {
	for len(shares) > 0 {
		lower, err := s.lower(ctx, limits, shares[0])
		switch {
		case err != nil:
			return nil, err
		case lower == nil:
			shares = shares[1:]
		default:
			limits = lower
		}
	}
	return limits, nil
}

// lower gives limits that hold with less CPU, or nil.
func (s search) lower(ctx context.Context, limits week.Limits, share float64) (week.Limits, error) {
	cuts, err := s.moves(ctx, limits, -share)
	if err != nil {
		return nil, err
	}
	if held := slices.DeleteFunc(slices.Clone(cuts), func(m move) bool { return !m.holds }); len(held) > 0 {
		return s.takeTurns(ctx, limits, held, share)
	}
	if len(limits) == 1 {
		return nil, nil
	}
	raises, err := s.moves(ctx, limits, share)
	if err != nil {
		return nil, err
	}
	return s.firstThatHolds(ctx, s.trades(limits, cuts, raises))
}

// takeTurns repeats each of some cuts until it no longer holds.
func (s search) takeTurns(ctx context.Context, limits week.Limits, cuts []move, share float64) (week.Limits, error) {
	for ; len(cuts) > 0; cuts = cuts[1:] {
		worker := cuts[0].worker
		lower := s.with(limits, worker, strideOf(limits[worker], -share))
		tried, err := s.audit.score(ctx, lower)
		if err != nil {
			return nil, err
		}
		if tried.holds && lower[worker] < limits[worker] {
			limits, cuts = lower, append(cuts, cuts[0])
		}
	}
	return limits, nil
}

// trades pays for each cut with the raise of another worker that should make up
// for it, and gives those that would save the most.
func (s search) trades(limits week.Limits, cuts, raises []move) (trades []week.Limits) {
	for _, cut := range cuts {
		for _, raise := range raises {
			if raise.worker == cut.worker || raise.slope <= 0 {
				continue
			}
			needed := min(overshoot*cut.strain/raise.slope, float64(s.week.CPU(limits))) / float64(s.week.Workers[raise.worker].Replicas())
			if trade := s.with(cut.limits, raise.worker, max(lang.Millicores(needed), 1).RoundUp(step)); s.cheaper(trade, limits) < 0 {
				trades = append(trades, trade)
			}
		}
	}
	slices.SortStableFunc(trades, s.cheaper)
	return trades[:min(len(trades), tradesTried)]
}

func (s search) firstThatHolds(ctx context.Context, candidates []week.Limits) (week.Limits, error) {
	for _, limits := range candidates {
		if tried, err := s.audit.score(ctx, limits); err != nil || tried.holds {
			return limits, err
		}
	}
	return nil, nil
}
