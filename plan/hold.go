package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// This file has the cases in which too little is known to change anything.

func (s *sizing) holdIfUnreachable() bool {
	var first *worker
	for _, w := range s.workers {
		if w.problem == "" {
			continue
		}
		if first == nil {
			first = w
		} else if w.problem == first.problem {
			continue
		}
		s.warn("holds its limits: worker %s cannot be read: %s", w.ID.Worker, w.problem)
	}
	if first == nil {
		return false
	}
	for _, w := range s.workers {
		if w.problem != "" {
			w.sized, w.reasons = false, always(Reason{Unreachable, w.problem})
		} else {
			w.hold(Reason{Unreachable, fmt.Sprintf("worker %s of its topology cannot be read", first.ID.Worker)})
		}
	}
	return true
}

// holdIfIncomplete holds if the newest observation is old, or has lost a worker.
func (s *sizing) holdIfIncomplete(past record.History) bool {
	const patience = 3 // intervals
	newest := s.record.Newest()
	if age := s.now.Sub(newest.End); age > max(s.options.Horizon, patience*max(s.quotas.Interval, newest.Window)) {
		s.holdAll(MissingMetrics, fmt.Sprintf("the newest observation is %s old; vrb observe and vrb watch record new ones", span(age)))
		return true
	}
	for _, w := range s.workers {
		sampled := func(o record.Observation) bool {
			_, found := o.Worker(w.ID.Worker)
			return found
		}
		if !slices.Contains(s.observed, w) && slices.ContainsFunc(past.Recent, sampled) {
			s.holdAll(MissingMetrics, fmt.Sprintf("the newest observation lacks worker %s", w.ID.Worker))
			return true
		}
	}
	return false
}

// holdUnmeasured names the series that the newest interval lacks.
func (s *sizing) holdUnmeasured() {
	newest, slo := s.record.Newest(), s.topology.SLO.Percentile
	latency, rate := "latency_ms", "rate_per_s"
	if metrics := s.topology.Metrics; metrics != nil && metrics.LatencyLog != "" {
		latency, rate = "latency_log", "latency_log"
	} else if metrics != nil {
		latency, rate = metrics.Latency.String(), cmp.Or(metrics.Events.String(), metrics.Latency.String())
	}
	var why string
	switch {
	case newest.DoubtedRate > 0:
		// Only waiting, so that the guard stays on in case the rate is true.
		s.holdAll(Waiting, fmt.Sprintf("the rate (%s) has leapt to %s, which the use of CPU does not bear out", rate, perSecond(newest.DoubtedRate)))
		return
	case !newest.Rate.Known && !newest.Latency.Known:
		why = fmt.Sprintf("the newest interval has no rate (%s) and no latency (%s)", rate, latency)
	case !newest.Rate.Known:
		why = fmt.Sprintf("the newest interval has no rate (%s)", rate)
	case !newest.IsAt(slo):
		why = fmt.Sprintf("the SLO is on the %s, but the latency on offer (%s) is the %s; measure the %[1]s, or set the SLO's percentile to match",
			slo, latency, newest.Percentile.Value)
	default:
		why = fmt.Sprintf("the newest interval has no latency (%s)", latency)
	}
	s.holdAll(MissingMetrics, why)
}

// awaitWindow holds while the latency still covers an earlier limit, but for
// keeping pace with a load that grows meanwhile.
func (s *sizing) awaitWindow() {
	const noticeable = 1.05
	newest := s.record.Newest()
	waiting := s.record.Trailing(func(in history.Interval) bool { return in.Condition == history.Stale && in.SameLimits(newest) })
	growth := float64(newest.Rate.Value / waiting[0].Rate.Value)
	why := Reason{Waiting, fmt.Sprintf("the latency covers %s, and so still shows an earlier limit", span(max(newest.Window, newest.LatencyWindow)))}
	for i, w := range s.observed {
		w.hold(why)
		if sample := newest.Workers[i]; growth > noticeable && !history.IsCalm(sample) && sample.Limit.Known {
			grown := Reason{SLOAtRisk, fmt.Sprintf("the load has grown by %s since its limit was set", percent(lang.Share(growth-1)))}
			w.ask(roundUp(growth*float64(sample.Limit.Value), s.quotas.Step), reasons{grown, why, why})
			w.forbidCut(sample.Limit.Value)
		}
	}
}
