// Package oracle searches the simulator for the least CPU that keeps a
// topology's budget of missed intervals.
//
// The same spec always gives the same limits. The search is local: it ends where
// no cut passes, even after CPU is moved between workers for as long as that helps.
package oracle

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/simulator/internal/machine"
)

// Limits has a limit for each worker, in the topology's order.
type Limits []lang.Millicores

func (l Limits) with(worker int, change lang.Millicores) Limits {
	changed := slices.Clone(l)
	changed[worker] += change
	return changed
}

// Search finds the limits for a spec that has one topology, under a steady load.
func Search(ctx context.Context, spec machine.Spec, quotas lang.Quotas) (Limits, error) {
	s := newSearch(spec, quotas)
	limits, stride := s.least, 16*s.step
	for round := 0; ; round++ {
		enough, err := s.raise(ctx, limits)
		if err != nil {
			return nil, err
		}
		limits = s.descend(ctx, enough, stride)
		kept, err := s.audit(ctx, limits)
		// The first round met only a few trials, and those not the hard ones.
		if err != nil || kept && round > 0 {
			return limits, err
		}
		stride = 4 * s.step
	}
}

type search struct {
	*judge
	step        lang.Millicores
	least, most Limits
}

func newSearch(spec machine.Spec, quotas lang.Quotas) *search {
	topology, trials, step := spec.Topologies[0], newTrials(spec, quotas.Interval), quotas.Step
	s := &search{judge: newJudge(trials.strain, topology.SLO.Budget), step: step}
	for i, demand := range trials.demand() {
		worker := topology.Workers[i]
		most := trials.original.Workers[i].NodeCPU()
		if worker.MaxCPU > 0 {
			most = worker.MaxCPU
		}
		least := min(max(demand, worker.MinCPU, 1).RoundUp(s.step), most)
		if worker.CPU > 0 {
			least, most = worker.CPU, worker.CPU
		}
		s.least, s.most = append(s.least, least), append(s.most, most)
	}
	return s
}

// raise widens every worker's headroom until the limits pass.
func (s *search) raise(ctx context.Context, limits Limits) (Limits, error) {
	limits = slices.Clone(limits)
	for ctx.Err() == nil && !s.passes(limits) {
		if slices.Equal(limits, s.most) {
			return nil, errors.New("no limits keep the SLO")
		}
		for i, limit := range limits {
			limits[i] = min(limit+(1+(limit-s.least[i])/8).RoundUp(s.step), s.most[i])
		}
	}
	return limits, ctx.Err()
}

// descend cuts limits that pass for as long as they still do, in ever smaller strides.
func (s *search) descend(ctx context.Context, limits Limits, stride lang.Millicores) Limits {
	for stride >= s.step && ctx.Err() == nil {
		if lower, ok := s.cut(limits, stride); ok {
			limits = lower
		} else {
			stride /= 2
		}
	}
	return limits
}

// cut looks for limits that pass with one stride less in all.
func (s *search) cut(limits Limits, stride lang.Millicores) (Limits, bool) {
	best := candidate{score: math.Inf(1)}
	for worker := range limits {
		s.try(&best, limits.with(worker, -stride))
	}
	for improved := best.limits != nil; improved && best.score > 1; {
		improved = s.trade(&best, stride)
	}
	return best.limits, best.score <= 1
}

// trade tries moving a stride between each two workers, until the limits pass.
func (s *search) trade(best *candidate, stride lang.Millicores) (improved bool) {
	for from := range best.limits {
		for to := range best.limits {
			if from != to && best.score > 1 && s.try(best, best.limits.with(from, -stride).with(to, stride)) {
				improved = true
			}
		}
	}
	return improved
}

type candidate struct {
	limits Limits
	score  float64
}

// try replaces the best candidate if limits are within bounds and score lower.
func (s *search) try(best *candidate, limits Limits) (better bool) {
	for i, limit := range limits {
		if limit < s.least[i] || limit > s.most[i] {
			return false
		}
	}
	score := s.score(limits, best.score)
	if score >= best.score {
		return false
	}
	*best = candidate{limits, score}
	return true
}
