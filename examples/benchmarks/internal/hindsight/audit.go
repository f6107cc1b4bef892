package hindsight

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
)

// audit is the whole week under some limits. Limits near them can then be scored
// on its hardest minutes alone, each of which meets the luck that it has in the week.
type audit struct {
	week    *week.Week
	holds   bool
	minutes []week.Minute
	// before is the run as each minute began, or nil after a miss, whose backlog
	// other limits might not have left.
	before []*week.Run
	hard   []bool
	scores map[string]score
}

// score is how some limits fare on the hard minutes.
type score struct {
	holds bool
	// strain is the logarithm of the highest latency that may not miss, over the SLO.
	strain float64
}

func newAudit(ctx context.Context, w *week.Week, limits week.Limits) (*audit, error) {
	n := w.Minutes()
	a := &audit{week: w, minutes: make([]week.Minute, n), before: make([]*week.Run, n), hard: make([]bool, n), scores: map[string]score{}}
	run, err := w.Start(ctx, limits)
	if err != nil {
		return nil, err
	}
	missed := 0
	for i := range n {
		if i == 0 || !a.minutes[i-1].Missed {
			if a.before[i], err = run.Fork(ctx, limits); err != nil {
				return nil, err
			}
		}
		if a.minutes[i], err = run.Step(ctx); err != nil {
			return nil, err
		}
		if a.minutes[i].Missed {
			missed++
		}
	}
	a.holds = missed <= w.Allowed()
	a.markHighest(2*w.Allowed(), a.strain)
	return a, nil
}

// widen adds the minutes that a cut of any one worker would hurt most.
func (a *audit) widen() {
	for i := range a.week.Workers {
		a.markHighest(a.week.Allowed()+1, func(m week.Minute) float64 { return m.Use[i] })
	}
}

func (a *audit) markHighest(count int, of func(week.Minute) float64) {
	ranked := make([]int, len(a.minutes))
	for i := range ranked {
		ranked[i] = i
	}
	slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(of(a.minutes[j]), of(a.minutes[i])) })
	for _, minute := range ranked[:count] {
		a.hard[minute] = true
		for ; a.before[minute] == nil; minute-- {
			a.hard[minute-1] = true
		}
	}
}

// strain sides with the referee where the meter's estimate does not.
func (a *audit) strain(m week.Minute) float64 {
	strain := math.Log(m.Latency / float64(a.week.SLO.Milliseconds()))
	if m.Missed {
		return max(strain, 1e-3)
	}
	return min(strain, 0)
}

// score follows each miss until its backlog is gone, and gives up on limits that
// are far from holding.
func (a *audit) score(ctx context.Context, limits week.Limits) (s score, err error) {
	if known, ok := a.scores[fmt.Sprint(limits)]; ok {
		return known, nil
	}
	var (
		run     *week.Run
		seen    week.Minute
		strains []float64
	)
	missed, allowed := 0, a.week.Allowed()
	for i := 0; i < len(a.hard) && missed <= 2*allowed; i++ {
		if !a.hard[i] && !seen.Missed {
			run = nil
			continue
		}
		if run == nil {
			if run, err = a.before[i].Fork(ctx, limits); err != nil {
				return s, err
			}
		}
		if seen, err = run.Step(ctx); err != nil {
			return s, err
		}
		if strains = append(strains, a.strain(seen)); seen.Missed {
			missed++
		}
	}
	slices.Sort(strains)
	s = score{holds: missed <= allowed, strain: strains[len(strains)-1-allowed]}
	a.scores[fmt.Sprint(limits)] = s
	return s, nil
}
