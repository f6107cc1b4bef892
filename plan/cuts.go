package plan

import (
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// deferCuts keeps the observed limits wherever a cut would rest on too little.
func (s *sizing) deferCuts() {
	newest := s.record.Newest()
	doubt, doubtful := s.doubt()
	for i, w := range s.observed {
		why, deferred := doubt, doubtful
		if !deferred {
			why, deferred = s.delay(i)
		}
		if !deferred {
			continue
		}
		sample := newest.Workers[i]
		observed := sample.Limit.Or(w.current.Value)
		if newest.Condition == history.Failing && sample.Throttled.Value > troublesome {
			raised := Reason{SLOMissed, fmt.Sprintf("%s; it is throttled in %s of periods", why.Message, percent(sample.Throttled.Value))}
			w.ask(max(w.want, roundUp(roughHeadroom*float64(observed), s.quotas.Step)), always(raised))
		}
		if !w.sized || record.Limit(w.want).Below(observed) {
			if w.CPU == 0 && !w.closed() {
				w.reasons.unchanged = why
			}
		}
		// Where its needs are known, they can be weighed against another topology's.
		if doubtful && why.Code != SLOMissed {
			w.forbidCut(observed)
		} else {
			w.defend(observed)
		}
	}
}

// awaitWarmUp keeps the live limits while a worker has only just started, as
// after a move, which no observation may show yet.
func (s *sizing) awaitWarmUp() {
	i := slices.IndexFunc(s.workers, func(w *worker) bool { return !w.started.IsZero() && s.now.Sub(w.started) < w.WarmUp })
	if i >= 0 {
		s.restrict(s.workers[i].warmingUp())
	}
}

func (w *worker) warmingUp() Reason {
	return Reason{Waiting, fmt.Sprintf("worker %s is warming up", w.ID.Worker)}
}

// troublesome is a share of throttled periods that could well make events time out.
const troublesome = 0.1

// doubt says why the newest interval does not show the topology to be well, if it does not.
func (s *sizing) doubt() (Reason, bool) {
	newest := s.record.Newest()
	switch newest.Condition {
	case history.Failing:
		why := fmt.Sprintf("%s fail, and the latency of %s counts only the rest",
			perSecond(newest.Failures.Value), milliseconds(newest.Latency.Value))
		s.warn("cannot be said to meet its SLO: %s", why)
		return Reason{MissingMetrics, why}, true
	case history.Censored:
		why := fmt.Sprintf("%s is at least %s, where the histogram's buckets end; give it wider buckets, past the SLO of %s",
			s.topology.SLO.Percentile, milliseconds(newest.Latency.Value), milliseconds(s.record.Target()))
		s.warn("cannot be said to meet its SLO: %s", why)
		return Reason{MissingMetrics, why}, true
	case history.Steady, history.Changing:
		if newest.Missed() && len(s.problems) > 0 {
			return Reason{SLOMissed, s.missFacts()}, true
		}
	default:
	}
	for i, w := range s.observed {
		if newest.Workers[i].WarmingUp {
			return w.warmingUp(), true
		}
	}
	return Reason{}, false
}

// delay says why one worker's cut must wait, if it must.
func (s *sizing) delay(worker int) (Reason, bool) {
	newest := s.record.Newest()
	// One raise is bad luck. More may be a load that the interval's mean does not show yet.
	if newest.Workers[worker].GuardRaises > 1 {
		return Reason{Waiting, "the guard has just raised it"}, true
	}
	if s.options.Horizon > 0 || s.quotas.CutDelay == 0 || !s.observed[worker].sized {
		return Reason{}, false
	}
	standing := s.record.Trailing(func(in history.Interval) bool { return in.Workers[worker].Limit == newest.Workers[worker].Limit })
	stood := newest.End.Sub(standing[0].End) + standing[0].Window
	if stood >= s.quotas.CutDelay || len(standing) == record.RecentIntervals {
		return Reason{}, false
	}
	return Reason{Waiting, "a cut must stay wanted for " + span(s.quotas.CutDelay)}, true
}

// forbidCut keeps a worker from being left with less than a limit, whoever else needs it.
func (w *worker) forbidCut(limit record.Limit) {
	w.defend(limit)
	w.kept = max(w.kept, min(lang.Millicores(limit), w.Ceiling))
}

// defend keeps a worker from asking for less than a limit.
func (w *worker) defend(limit record.Limit) {
	if limit == record.NoLimit {
		w.sized = w.sized && w.current.Value != record.NoLimit
		return
	}
	w.defended = max(w.defended, min(lang.Millicores(limit), w.Ceiling))
	w.want = max(w.want, w.defended)
}
