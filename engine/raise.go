package engine

import (
	"context"
	"errors"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// raiseToPeak raises adopted workers to what the default horizon plans. Its
// caller holds the apply lock. Watch leaves alone what it is paused for or does not lead.
func (e *Engine) raiseToPeak(ctx context.Context, config *lang.Config, targets lang.Addresses, byWatch bool) (Entry, error) {
	e.runtimes.retryHung()
	s, err := e.survey(ctx, config, false)
	if err != nil {
		return Entry{}, err
	}
	var pauses record.Pauses
	if byWatch {
		if pauses, err = e.store.Pauses(ctx, e.clock.Now()); err != nil {
			return Entry{}, err
		}
	}
	snapshot, err := e.snapshot(ctx, config, s)
	if err != nil {
		return Entry{}, err
	}
	held := s.held(config, pauses)
	if byWatch {
		unled, _ := e.runtimes.lead(ctx, s.workers)
		held = append(held, unled...)
	}
	p, err := e.planner(config, snapshot, plan.Options{Horizon: plan.DefaultHorizon, Targets: targets, Held: held, RaiseOnly: true, NoMoves: true})
	if err != nil {
		return Entry{}, err
	}
	planned := s.tasksFor(config, p, held)
	entry, err := e.newRun(config, s, planned).executeUrgently(ctx, record.ByStop, onlyRaises(planned))
	if problems := s.unreachable(targets, held); err == nil && len(problems) > 0 {
		err = problems.explain("the limits on some nodes could not be raised:")
	}
	return entry, err
}

// unreachable names the nodes of targeted workers that could not be read.
func (s survey) unreachable(targets, held lang.Addresses) problemList {
	var problems problemList
	for _, id := range sortedIDs(s.readings) {
		if reading := s.readings[id]; !isGone(reading) && !held.Contains(id) && (len(targets) == 0 || targets.Contains(id)) {
			problems.add(id, reading.Err)
		}
	}
	return problems
}

// executeUrgently is execute for changes that nobody is there to see fail. If
// the journal cannot be begun, as on a full disk, it still makes the raises:
// starving workers is worse than a gap in the history.
func (r *run) executeUrgently(ctx context.Context, origin record.Origin, tasks []task) (Entry, error) {
	entry, err := r.execute(ctx, record.Apply{Origin: origin}, tasks)
	if !isStateError(err) || entry.ID != 0 || ctx.Err() != nil {
		return entry, err
	}
	apply := record.Apply{Origin: origin, Started: r.clock.Now()}
	for _, t := range onlyRaises(tasks) {
		if r.admit(t) == nil {
			t.Result = r.result(r.raiseUnjournalled(ctx, t))
			apply.Changes = append(apply.Changes, t.Change)
		}
	}
	apply.Result = r.result(err)
	return entryOf(apply, record.Skipped), err
}

func (r *run) raiseUnjournalled(ctx context.Context, t task) error {
	var failures []error
	for _, instance := range instancesOf(r.survey.readings[t.Worker]) {
		if _, known := findInstance(r.survey.adopted[t.Worker].Instances, instance.ID); !known {
			failures = append(failures, errors.New("the limit to restore to "+instance.Name+" cannot be recorded"))
		} else if instance.Limit.Below(t.To.Limit) {
			r.touched = true
			failures = append(failures, r.runtimes.setAndReadBack(ctx, destination(t.Change), instance, t.To.Limit, t.request))
		}
	}
	return errors.Join(failures...)
}
