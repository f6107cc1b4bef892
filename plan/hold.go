package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// This file has the cases in which too little is known to cut anything.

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
		why := Reason{Unreachable, cmp.Or(w.problem, fmt.Sprintf("worker %s of its topology cannot be read", first.ID.Worker))}
		w.hold(why)
		w.restrict(Soft, why)
		if w.problem != "" {
			w.sized, w.reasons = false, always(why)
		}
	}
	return true
}

// Outdated reports whether an observation is too old to say how its topology is doing now.
func Outdated(o record.Observation, now time.Time, quotas lang.Quotas) bool {
	const patience = 3 // intervals
	return now.Sub(o.End) > patience*max(quotas.Interval, o.Window)
}

func (s *sizing) isOutdated() bool {
	return s.now.Sub(s.newest.End) > s.options.Horizon && Outdated(s.newest, s.now, s.quotas)
}

func (s *sizing) holdOutdated() {
	age := s.now.Sub(s.record.Newest().End)
	s.holdAll(MissingMetrics, fmt.Sprintf("the newest observation is %s old; vrb observe and vrb watch record new ones", span(age)))
}

// restrictIfUnmeasured keeps a cut from resting on earlier intervals alone.
func (s *sizing) restrictIfUnmeasured() {
	if len(s.observed) > 0 && !s.newest.IsWhole(s.topology.Metrics) {
		s.restrict(Reason{MissingMetrics, "the newest interval lacks its rate or its latency"})
	}
}

// restrictIfStalled tells a pipeline that hangs from one that idles. No event
// passes through either, and cuts would cripple the first once it was freed.
func (s *sizing) restrictIfStalled() {
	var why string
	switch backlog := s.record.Newest().Backlog; {
	case backlog.Known && backlog.Value >= 1:
		why = fmt.Sprintf("no event is handled, yet %s are waiting: a worker may hang", count(backlog.Value))
	case !backlog.Known && s.stoppedSuddenly():
		why = "events have stopped all at once, and with no backlog gauge a worker that hangs looks the same"
	default:
		return
	}
	s.restrict(Reason{Stalled, why})
	s.warn("holds its limits: %s", why)
}

// stoppedSuddenly reports whether the load had not died down when it stopped.
func (s *sizing) stoppedSuddenly() bool {
	const lastFew, diedDown = 3, 0.1
	var peak lang.Rate
	for _, hour := range s.record.Hours {
		peak = max(peak, hour.Busiest.Rate.Value)
	}
	var working []lang.Rate
	for _, in := range s.record.Recent {
		if in.Rate.Value > 0 {
			working, peak = append(working, in.Rate.Value), max(peak, in.Rate.Value)
		}
	}
	if len(working) == 0 {
		return peak > 0 // how it stopped is forgotten
	}
	return slices.Max(working[max(len(working)-lastFew, 0):]) >= diedDown*peak
}

// holdIfIncomplete holds if the newest observation has lost a worker.
func (s *sizing) holdIfIncomplete(past record.History) bool {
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
