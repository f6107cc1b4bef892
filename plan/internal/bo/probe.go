package bo

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/share"
	"github.com/vrebalance/vrb/plan/internal/student"
)

// Probe is limits that try one worker with less than the model would give it.
// Limits that always move together cannot tell workers apart.
type Probe struct {
	Worker int
	Limits []lang.Millicores
}

// Probe picks the worker whose probe has the greatest constrained expected
// improvement on the solution. It reports false if none is worth its risk, or
// the budget has no room for one.
func (p *Problem) Probe(solution []lang.Millicores) (Probe, bool) {
	r, m, tuned := p.model.record, p.model.latency, p.model.record.Tuning.Probe
	turn := r.Newest().End.UnixMilli() / max(r.Newest().Window.Milliseconds(), 1)
	if len(solution) == 1 || tuned.Every == 0 || turn%int64(tuned.Every) != 0 || budgetSpent(r) > tuned.MostSpent {
		return Probe{}, false
	}
	var best Probe
	bestGain := tuned.LeastGain * float64(share.Total(solution))
	for w, doubt := range m.doubts {
		headroom := float64(solution[w]) - float64(p.Demand[w])
		steps := math.Floor(headroom * (1 - math.Exp(-tuned.Hope)) / float64(p.model.step))
		limits := slices.Clone(solution)
		limits[w] = max(solution[w]-lang.Millicores(max(steps, 0))*p.model.step, p.model.bounds[w].Min)
		gain := float64(solution[w]-limits[w]) * student.Tail(tuned.Hope/doubt)
		if gain <= bestGain {
			continue
		}
		risk := p.avoidableRisk(m.bursts, floatsOf(limits))
		if gain *= 1 - risk; gain > bestGain && risk <= tuned.MostRisk*float64(r.SLO.Budget) {
			best, bestGain = Probe{Worker: w, Limits: limits}, gain
		}
	}
	return best, best.Limits != nil
}
