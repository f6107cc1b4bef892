package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/bo"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// relieve answers a saturated worker or a backlog. It raises every worker, since
// those behind the bottleneck have been shielded, by enough to drain the queue
// well within one interval.
func (s *sizing) relieve() {
	newest, tuned := s.record.Newest(), s.options.Tuning.Relief
	served, queued := overload(s.record)
	multiple := min(tuned.Headroom+queued.Seconds()/(tuned.DrainWithin*s.quotas.Interval.Seconds()), tuned.MostLent)
	lent := Reason{Draining, "is lent CPU until a backlog has drained"}
	if newest.Backlog.Value >= 1 {
		lent.Message = fmt.Sprintf("is lent CPU until a backlog of %s events has drained", count(newest.Backlog.Value))
	}
	s.exploring = true
	for i, demand := range bo.Demands(s.record) {
		w, sample := s.observed[i], newest.Workers[i]
		limit := sample.Limit.Or(w.current.Value)
		fitted, shown := demand.At(newest.Rate.Value), sample.Usage.Or(record.Usage(limit))/served
		if w.demand = fitted.Value; !fitted.Known || !newest.Rate.Known {
			w.demand = shown
		}
		why, least := lent, 0.0
		if history.IsSaturated(sample) {
			w.demand = max(w.demand, min(shown, w.demand/served))
			why, least = Reason{Saturated, saturationFacts(sample)}, tuned.SaturatedRaise*float64(limit)
		}
		w.propose(roundUp(max(multiple*float64(w.demand), least), s.quotas.Step), always(why))
	}
}

// overload estimates the share of the offered load that the newest interval
// served, and how long the events left waiting took to arrive. A queue that
// serves a share f makes latency grow by 1−f seconds every second.
func overload(r history.Record) (served record.Usage, queued time.Duration) {
	const aDay = 24 * 3600 * 1000
	newest, tuned := r.Newest(), r.Tuning.Relief
	waited := func(in history.Interval) (time.Duration, bool) {
		if queued, known := in.Queued(); known {
			return queued, true
		}
		return time.Duration(min(in.Latency.Value, aDay) * record.Milliseconds(time.Millisecond)), in.Latency.Known && !in.AtLeast
	}
	queued, known := waited(newest)
	if !known {
		return record.Usage(tuned.BlindlyServed), max(queued, time.Duration((1-tuned.BlindlyServed)*float64(newest.Window)))
	}
	growth := queued
	if n := len(r.Recent); n > 1 {
		before, _ := waited(r.Recent[n-2])
		growth -= before
	} else if growth > newest.Window {
		return 1, queued // the queue is older than the record
	}
	return record.Usage(min(max(1-growth.Seconds()/newest.Window.Seconds(), tuned.LeastServed), 1)), queued
}

func saturationFacts(sample record.WorkerSample) string {
	if !sample.Throttled.Known {
		return "cannot keep up: it uses all of its limit"
	}
	return fmt.Sprintf("cannot keep up: it is throttled in %s of periods", percent(sample.Throttled.Value))
}

// raiseUnproven raises the workers whose throttling may be why the SLO is not shown to be met.
func (s *sizing) raiseUnproven() {
	tuned := s.options.Tuning.Relief
	why, unproven := s.unproven()
	for i, sample := range s.record.Newest().Workers {
		if w := s.observed[i]; unproven && float64(sample.Throttled.Value) > tuned.Troublesome {
			raised := Reason{SLOMissed, fmt.Sprintf("%s; it is throttled in %s of periods", why, percent(sample.Throttled.Value))}
			w.proposeAtLeast(roundUp(tuned.Headroom*float64(sample.Limit.Or(w.current.Value)), s.quotas.Step), always(raised))
		}
	}
}

// keepPace follows a load that grows while the latency still covers an earlier limit.
func (s *sizing) keepPace() {
	newest := s.record.Newest()
	waiting := s.record.Trailing(func(in history.Interval) bool { return in.Condition == history.Stale && in.SameLimits(newest) })
	growth := float64(newest.Rate.Value / waiting[0].Rate.Value)
	for i, sample := range newest.Workers {
		if growth > s.options.Tuning.Relief.Noticeable && !history.IsCalm(sample) && sample.Limit.Known {
			grown := Reason{SLOAtRisk, fmt.Sprintf("the load has grown by %s since its limit was set", percent(lang.Share(growth-1)))}
			s.observed[i].proposeAtLeast(roundUp(growth*float64(sample.Limit.Value), s.quotas.Step), always(grown))
		}
	}
}

// sizeWithoutModel is for a record with no steady interval.
func (s *sizing) sizeWithoutModel() {
	newest := s.record.Newest()
	s.exploring = true
	why := "has not yet been observed in a steady state"
	if i := slices.IndexFunc(newest.Workers, func(w record.WorkerSample) bool { return !w.Limit.Known }); i >= 0 {
		why += fmt.Sprintf(": the newest interval does not say which limit worker %s had", s.observed[i].ID.Worker)
	}
	for _, w := range s.observed {
		w.leave(Reason{Waiting, why})
	}
}

// sizeIdle steps the limits down while no events arrive. If there was load within
// cut_delay, that decides instead.
func (s *sizing) sizeIdle() {
	if s.quotas.CutDelay > 0 && s.optimise(s.quotas.CutDelay) {
		return
	}
	tuned := s.options.Tuning.Relief
	idle := s.record.Trailing(func(in history.Interval) bool { return in.Condition == history.Idle })
	why := Reason{Idle, "no events have arrived for " + span(s.record.Newest().End.Sub(idle[0].End)+idle[0].Window)}
	for i, w := range s.observed {
		w.leave(why)
		if sample := s.record.Newest().Workers[i]; len(idle) >= tuned.IdlePatience && sample.Limit.Known {
			halved := sample.Limit.Value.Or(w.whole) / 2
			w.propose(max(halved.RoundDown(s.quotas.Step), roundUp(tuned.IdleHeadroom*float64(sample.Usage.Value), s.quotas.Step)), always(why))
		}
	}
}
