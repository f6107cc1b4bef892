package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/vrebalance/vrb/engine/internal/distress"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// unwatched is how to leave workers whose load nothing will follow from now on.
type unwatched struct {
	targets lang.Addresses
	// distrusted is set where somebody has paused vrb, and so doubts its limits.
	distrusted bool
	// byWatch is set where the guard has been at work until now, under a lease.
	byWatch bool
	// loansOnly is set where they are only to keep what they have been borrowing.
	loansOnly bool
}

// raiseUnwatched raises workers to hold their peak, and the load that they have now.
func (e *Engine) raiseUnwatched(ctx context.Context, config *lang.Config, u unwatched) (entry Entry, warnings problemList, err error) {
	e.runtimes.retryHung()
	s, err := e.survey(ctx, config, false)
	if err != nil {
		return entry, nil, err
	}
	included := func(id lang.WorkerID) bool {
		_, adopted := s.adopted[id]
		return adopted && (len(u.targets) == 0 || u.targets.Contains(id))
	}
	var alarms []distress.Alarm
	if u.byWatch {
		s.holds, _ = e.runtimes.lead(ctx, s.workers)
	} else if !u.loansOnly {
		alarms, warnings = e.glance(ctx, s, included)
	}
	if u.distrusted { // which is an order to raise, even with -all
		s.pauses = nil
	}
	snapshot, err := e.snapshot(ctx, config, s)
	if err != nil {
		return entry, warnings, err
	}
	var peak plan.Plan
	var unplanned error
	if !config.IsStandIn && !u.loansOnly {
		peak, unplanned = e.planner(config, snapshot, plan.Options{Horizon: config.Quotas.Horizon, Targets: u.targets, RaiseOnly: true, Unattended: true})
	}
	asks := plan.Unlent(snapshot)
	if !u.loansOnly {
		asks = slices.Concat(plan.Unwatched(snapshot, peak, u.distrusted), asksFor(alarms, snapshot), asks)
	}
	if u.loansOnly && len(asks) == 0 {
		return entry, nil, nil
	}
	r := e.newRaising(config, s, snapshot, slices.DeleteFunc(asks, func(a plan.Ask) bool { return !included(a.Worker) }))
	entry, err = r.carryOut(ctx, record.ByStop)

	failures := entry.undone()
	for _, id := range sortedIDs(s.readings) {
		if reading := s.readings[id]; !isGone(reading) && included(id) && !u.loansOnly {
			failures.add(id, reading.Err)
		}
	}
	if len(entry.Changes) == 0 { // which must not pass for all being well
		failures.merge(warnings...)
		warnings = nil
	}
	for _, warning := range r.warnings {
		warnings.add(thePlanner, errors.New(warning))
	}
	if len(failures) > 0 {
		err = errors.Join(err, failures.explain("some limits may be too low, and were not raised:"))
	}
	return entry, warnings, errors.Join(unplanned, err)
}

// glance watches the workers for a tick, and names those of which that tells nothing.
func (e *Engine) glance(ctx context.Context, s survey, included func(lang.WorkerID) bool) (alarms []distress.Alarm, blind problemList) {
	batches := batchesOf(s.workers)
	before := e.runtimes.readAll(ctx, batches, withCounters)
	_ = e.clock.Sleep(ctx, tick) // the readings fail too
	after := e.runtimes.readAll(ctx, batches, withCounters)
	for _, id := range sortedIDs(s.readings) {
		found, told := distress.Glance(id, before[id], after[id])
		switch reading := s.readings[id]; {
		case !included(id):
		case told:
			alarms = append(alarms, found...)
		case reading.Err != nil:
			blind.add(id, reading.Err)
		case limitOf(reading) != record.NoLimit:
			blind.add(id, errors.New("vrb cannot tell whether it is starved, because its runtime gave no fresh count of throttling"))
		}
	}
	return alarms, blind
}
