package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/bo"
	"github.com/vrebalance/vrb/state/record"
)

// closeEnough is the saving that is not worth a change of limits.
const closeEnough lang.Share = 0.03

// stay is a limit that a worker might as well have instead of the plan's.
type stay struct {
	worker *worker
	limit  record.Limit
	why    Reason
}

// holdStill drops the changes that are not worth making, where the nodes have
// room for the limits that stay.
func holdStill(sizings []*sizing, all nodes) {
	var groups [][]stay
	for _, s := range sizings {
		groups = append(groups, s.stays())
	}
	// Trying all at once first is what makes a second plan empty: after an apply,
	// the stays are exactly those that fitted together before.
	if all.allow(slices.Concat(groups...)) {
		return
	}
	for _, group := range groups {
		all.allow(group)
	}
}

// allow takes the stays if they fill no node past its capacity, or past what it has already.
func (all nodes) allow(stays []stay) bool {
	extra := map[*node]lang.Millicores{}
	for _, s := range stays {
		w := s.worker
		extra[all[w.Node]] += (w.taken(s.limit) - w.taken(w.limit)) * lang.Millicores(w.replicas)
	}
	for n, more := range extra {
		if more > 0 && n.allotted()+more > n.capacity {
			return false
		}
	}
	for _, s := range stays {
		if s.worker.limit != s.limit {
			s.worker.limit, s.worker.reasons.unchanged = s.limit, s.why
		}
	}
	return true
}

func (s *sizing) stays() []stay {
	// A limit that something else has changed goes back to vrb's own, if that was good.
	recorded := func(w *worker) record.Limit {
		if w.drift != nil {
			return w.drift.Recorded
		}
		return w.current.Value
	}
	for _, limitOf := range []func(*worker) record.Limit{func(w *worker) record.Limit { return w.current.Value }, recorded} {
		if stays, good := s.goodEnough(limitOf); good {
			return stays
		}
	}
	return s.needlessCuts()
}

// goodEnough gives stays at some limits, if those are safe and nearly as cheap as the plan's.
func (s *sizing) goodEnough(limitOf func(*worker) record.Limit) ([]stay, bool) {
	if len(s.problems) == 0 || s.probing {
		return nil, false
	}
	var stays []stay
	var planned, standing lang.Millicores
	limits := make([]lang.Millicores, len(s.observed))
	for i, w := range s.observed {
		limits[i] = w.limit.Or(w.whole)
		if !w.sized || w.CPU > 0 {
			continue
		}
		limit := limitOf(w)
		if !w.permits(limit) {
			return nil, false
		}
		planned += limits[i] * lang.Millicores(w.replicas)
		limits[i] = lang.Millicores(limit)
		standing += limits[i] * lang.Millicores(w.replicas)
		stays = append(stays, stay{w, limit, Reason{Settled, w.reasons.unchanged.Message}})
	}
	saving := lang.Share(standing-planned) / lang.Share(max(standing, 1))
	cheap := saving <= closeEnough || s.options.Horizon > 0 && saving < s.quotas.MinSaving
	return stays, cheap && !slices.ContainsFunc(s.problems, func(p *bo.Problem) bool { return !p.Keeps(limits) })
}

// permits reports whether a worker may be left at a limit.
func (w *worker) permits(limit record.Limit) bool {
	cpu := lang.Millicores(limit)
	return limit != record.NoLimit && cpu >= max(w.MinCPU, w.defended) && cpu <= cmp.Or(w.MaxCPU, w.Ceiling)
}

// needlessCuts gives stays for the cuts that must wait, or that together save too little to review.
func (s *sizing) needlessCuts() []stay {
	var cuts, deferred []stay
	var saved, total lang.Millicores
	for _, w := range s.workers {
		current := w.current.Value
		total += lang.Millicores(current) * lang.Millicores(w.replicas)
		if !w.sized || w.CPU > 0 || !w.limit.Below(current) {
			continue
		}
		switch {
		case !w.permits(current):
			saved += w.whole // it changes anyway, so the rest may as well
		case w.defended > 0:
			deferred = append(deferred, stay{w, current, w.reasons.unchanged})
		default:
			saved += lang.Millicores(current-w.limit) * lang.Millicores(w.replicas)
			cuts = append(cuts, stay{w, current, Reason{Settled, fmt.Sprintf("a cut would save less than min_saving, %s", percent(s.quotas.MinSaving))}})
		}
	}
	if s.options.Horizon > 0 && float64(saved) < float64(s.quotas.MinSaving)*float64(total) {
		return append(deferred, cuts...)
	}
	return deferred
}
