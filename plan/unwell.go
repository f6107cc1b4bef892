package plan

import (
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// This file has the cases in which enough is known, and it says not to cut now.
// A topology's needs can then be weighed against another's, so most holds yield
// to a full node.

func (s *sizing) holdIfUnwell() {
	if s.behind() {
		s.holdAsObserved(Yielding, Reason{Draining, "its topology has a backlog"})
	}
	if why, futile := s.futility(); futile {
		s.holdAsObserved(Yielding, why)
		s.warn("misses its SLO: %s. Check memory and garbage collection, I/O, and workers bound to one thread", why.Message)
	}
	if miss, missed := s.latestMiss(); missed {
		s.holdAsObserved(Yielding, Reason{SLOMissed, s.missFacts(miss)})
	}
	if t, moving := s.record.BacklogTrend(); moving && t.To > t.From {
		s.holdAsObserved(Yielding, Reason{BacklogGrowing, fmt.Sprintf("its backlog has grown from %s to %s events", count(t.From), count(t.To))})
	} else if moving {
		s.holdAsObserved(Yielding, Reason{Draining, fmt.Sprintf("its backlog has fallen from %s events, but %s still wait", count(t.From), count(t.To))})
	}
	if t, rising := s.record.FailureTrend(s.options.Horizon); rising {
		s.holdAsObserved(Yielding, Reason{FailuresRising, fmt.Sprintf("its failures have risen from %s to %s", count(t.From), perSecond(lang.Rate(t.To)))})
	}
}

// latestMiss looks further back for a fixed plan, which no next pass corrects: at
// the last three intervals, and at the last thirty if a tenth of those missed.
func (s *sizing) latestMiss() (history.Interval, bool) {
	const few, lately = 3, 30
	if s.options.Horizon == 0 {
		return s.record.Newest(), s.record.Newest().Missed()
	}
	recent := s.record.Recent[max(len(s.record.Recent)-lately, 0):]
	var misses, latest int
	for i, in := range recent {
		if in.Missed() {
			misses, latest = misses+1, i
		}
	}
	return recent[latest], misses >= few || (misses > 0 && latest >= len(recent)-few)
}

// missFacts gives "p95 is 450ms, over the SLO of 200ms".
func (s *sizing) missFacts(miss history.Interval) string {
	verb := "is"
	if !miss.End.Equal(s.newest.End) {
		verb = "has lately been"
	}
	if miss.AtLeast {
		verb += " at least"
	}
	return fmt.Sprintf("%s %s %s, over the SLO of %s",
		s.topology.SLO.Percentile, verb, milliseconds(miss.Latency.Value), milliseconds(record.MillisecondsOf(s.topology.SLO.Latency)))
}

// holdWhileSettling holds until the newest interval shows the workers as they will stay.
func (s *sizing) holdWhileSettling() {
	newest := s.record.Newest()
	for _, w := range s.workers {
		why := Reason{Waiting, fmt.Sprintf("worker %s is warming up", w.ID.Worker)}
		if i := slices.Index(s.observed, w); i >= 0 && newest.Workers[i].WarmingUp {
			s.holdAsObserved(Soft, why)
		} else if !w.started.IsZero() && s.now.Sub(w.started) < w.WarmUp { // as after a move, which no observation may show yet
			s.hold(Soft, why)
		}
	}
	for i := range s.observed {
		if why, delayed := s.delay(i); delayed {
			s.holdOneAsObserved(i, Yielding, why)
		}
	}
}

// delay says why one worker's cut must wait, if it must.
func (s *sizing) delay(worker int) (Reason, bool) {
	newest := s.record.Newest()
	// One raise is bad luck. More may be a load that the interval's mean does not show yet.
	if newest.Workers[worker].GuardRaises > 1 {
		return Reason{Waiting, "the guard has just raised it"}, true
	}
	if s.options.Horizon > 0 || s.quotas.CutDelay == 0 {
		return Reason{}, false
	}
	lent := s.observed[worker].lent // whose base goes by the whole delay, and needs only a record of it
	standing := s.record.Trailing(func(in history.Interval) bool {
		return lent || in.Workers[worker].Limit == newest.Workers[worker].Limit
	})
	stood := newest.End.Sub(standing[0].End) + standing[0].Window
	if stood >= s.quotas.CutDelay || len(standing) == record.RecentIntervals {
		return Reason{}, false
	}
	return Reason{Waiting, "a cut must stay wanted for " + span(s.quotas.CutDelay)}, true
}
