package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/bo"
	"github.com/vrebalance/vrb/plan/internal/history"
)

// optimise sizes the observed workers by the model, and reports false if there
// is nothing yet to learn one from or no load to hold.
func (s *sizing) optimise() bool {
	model, ok := s.learn()
	if !ok {
		return false
	}
	lookBack := cmp.Or(s.options.Horizon, s.quotas.CutDelay)
	if lookBack > 0 {
		if past, loaded := model.Over(s.now.Add(-lookBack)); loaded {
			s.problems = append(s.problems, past)
		}
	}
	// A load that has only just risen is too small a part of the past to count there.
	if s.record.Newest().Condition != history.Idle {
		s.problems = append(s.problems, model.Next())
	}
	if len(s.problems) == 0 {
		return false
	}
	s.exploring = model.Exploring()

	limits := make([]lang.Millicores, len(s.observed))
	for _, problem := range s.problems {
		for i, limit := range problem.Solve() {
			limits[i] = max(limits[i], limit)
		}
	}
	busiest := slices.MaxFunc(s.problems, func(a, b *bo.Problem) int { return cmp.Compare(a.Peak, b.Peak) })
	for i, w := range s.observed {
		w.demand = busiest.Demand[i]
		w.ask(limits[i], s.modelReasons(i, busiest.Peak))
	}
	if newest := s.record.Newest(); lookBack == 0 && newest.Condition == history.Steady && !newest.Missed() {
		s.probe(limits)
	}
	return true
}

// learn fixes the workers that may not change, so that the rest make up for them.
func (s *sizing) learn() (*bo.Model, bool) {
	bounds := make([]bo.Bounds, len(s.observed))
	for i, w := range s.observed {
		bounds[i] = bo.Bounds{Min: w.Floor, Max: w.Ceiling, Unlimited: w.whole}
		if w.closed() {
			fixed := w.current.Value.Or(w.whole)
			bounds[i].Min, bounds[i].Max = fixed, fixed
		}
	}
	return bo.Learn(s.record, bounds, s.quotas.Step)
}

func (s *sizing) probe(solution []lang.Millicores) {
	probe, worthwhile := s.problems[0].Probe(solution)
	if !worthwhile {
		return
	}
	w := s.observed[probe.Worker]
	why := w.reasons
	why.cut.Message += "; it alone tries less, to show whether it needs its headroom"
	w.ask(probe.Limits[probe.Worker], why)
	s.probing = true
}

func (s *sizing) modelReasons(worker int, peak lang.Rate) reasons {
	facts := s.usageFacts(worker, peak)
	why := reasons{raised: Reason{SLOAtRisk, facts}, cut: Reason{SpareCPU, facts}, unchanged: Reason{Settled, facts}}
	if s.record.Newest().Missed() {
		why.raised = Reason{SLOMissed, s.missFacts() + "; " + facts}
	}
	return why
}

// usageFacts gives "uses 410m at the peak of 1,667 events/s and was never throttled".
func (s *sizing) usageFacts(worker int, peak lang.Rate) string {
	sample := s.record.Newest().Workers[worker]
	facts := "uses " + millicores(s.observed[worker].demand)
	switch {
	case !sample.Usage.Known:
		facts = "its use is unknown, so this goes by latency alone"
	case s.record.RateFromUsage:
	case s.options.Horizon > 0:
		facts += " at the peak of " + perSecond(peak)
	default:
		facts += " at the expected " + perSecond(peak)
	}
	everThrottled := slices.ContainsFunc(s.record.Recent, func(in history.Interval) bool { return in.Workers[worker].Throttled.Value > 0 })
	switch {
	case !sample.Throttled.Known:
		return facts
	case !everThrottled:
		return facts + " and was never throttled"
	case sample.Throttled.Value == 0:
		return facts + " and is not throttled"
	default:
		return fmt.Sprintf("%s and is throttled in %s of periods", facts, percent(sample.Throttled.Value))
	}
}

// missFacts gives "p95 is 450ms, over the SLO of 200ms".
func (s *sizing) missFacts() string {
	newest, qualifier := s.record.Newest(), ""
	if newest.AtLeast {
		qualifier = "at least "
	}
	return fmt.Sprintf("%s is %s%s, over the SLO of %s",
		s.topology.SLO.Percentile, qualifier, milliseconds(newest.Latency.Value), milliseconds(s.record.Target()))
}
