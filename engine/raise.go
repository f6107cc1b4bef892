package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// held lists the workers that watch must leave alone: the paused, the moving, those
// on nodes with no runtime, and those for whose sake the planner would plan none.
func (s survey) held(config *lang.Config, pauses record.Pauses) lang.Addresses {
	var held lang.Addresses
	for _, id := range sortedIDs(s.workers) {
		if pauses.Covers(id) || s.isMoving(id) {
			held = append(held, lang.Address(id))
		}
	}
	for _, topology := range config.Topologies {
		for _, worker := range topology.Workers {
			if _, connected := s.workers[worker.ID]; !connected || s.checkAttainable(config, worker) != nil {
				held = append(held, lang.Address(worker.ID))
			}
		}
	}
	return held
}

// checkAttainable fails if a worker is to have a limit that its kernel rules out.
func (s survey) checkAttainable(config *lang.Config, worker lang.Worker) error {
	live, step := record.LiveWorker{Instances: instancesOf(s.readings[worker.ID])}, config.Quotas.Step
	least, most := cmp.Or(worker.CPU, worker.MinCPU.RoundUp(step)), cmp.Or(worker.CPU, worker.MaxCPU.RoundDown(step))
	switch allowed := live.Allowed(); {
	case worker.CPU > 0 && live.Limit() == record.Limit(worker.CPU):
		return nil
	case allowed.Most > 0 && least > allowed.Most:
		return fmt.Errorf("held, because it is to have at least %s, and is inside %s, which has only %s", least, allowed.CappedBy, allowed.Most)
	case most > 0 && most < allowed.Least:
		return fmt.Errorf("held, because it is to have at most %s, and with its CFS period the kernel allows no less than %s", most, allowed.Least)
	default:
		return nil
	}
}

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
		if t.blocked == nil && r.room.reserve(t) == nil {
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
