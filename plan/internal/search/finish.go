package search

import (
	"slices"

	"github.com/vrebalance/vrb/plan/internal/qos"
)

// climb takes single moves until none gains.
func (s *space) climb(p qos.Placement) qos.Placement {
	const mostPasses = 10
	e := s.Evaluator(p)
	best := newIncumbent(e)
	for pass, gained := 0, true; gained && pass < mostPasses; pass++ {
		gained = false
		for _, w := range s.levels {
			for _, n := range s.options[w] {
				if n != best.placement[w] && (best.cost.Overload > 0 || e.Fits(w, n)) {
					e.Move(w, n)
					gained = best.consider(e) || gained
				}
			}
			e.Move(w, best.placement[w])
		}
	}
	return best.placement
}

// dropNeedlessMoves leaves at home whatever does no worse there: single
// workers, and all the workers of a node together.
func (s *space) dropNeedlessMoves(p qos.Placement) qos.Placement {
	e := s.Evaluator(p)
	cost := e.Cost()
	keepUnlessWorse := func() {
		if cost.Better(e.Cost()) {
			e.Reset(p)
		}
		copy(p, e.Placement())
	}
	for _, w := range s.levels {
		home, away := s.Workers[w].Home, p[w]
		if home == qos.Nowhere || home == away {
			continue
		}
		if atHome := func(other int) bool {
			return p[other] == s.Workers[other].Home && (p[other] == home || p[other] == away)
		}; !slices.ContainsFunc(s.levels, atHome) {
			s.exchange(p, home, away, e.Move)
			keepUnlessWorse()
		}
		e.Move(w, home)
		keepUnlessWorse()
	}
	return p
}

// exchange has two nodes swap those of their workers that may go.
func (s *space) exchange(p qos.Placement, a, b int, move func(w, n int)) {
	for _, w := range s.levels {
		if n := p[w]; (n == a || n == b) && s.may(w, a+b-n) {
			move(w, a+b-n)
		}
	}
}
