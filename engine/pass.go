package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// pass closes the gap between the live limits and a fresh plan. It may cut only
// if the state has the newest observations.
func (w *watcher) pass(ctx context.Context, pass Pass, mayCut bool) {
	pass.Time, pass.Config = w.clock.Now(), w.config
	if pass.Number > 0 {
		w.latest = make(map[string]record.Observation, len(pass.Observations))
		for _, o := range pass.Observations {
			w.latest[o.Topology] = o
		}
	}
	w.problems.add(theState, w.converge(ctx, &pass, mayCut))
	if outlasted := w.clock.Now().Sub(w.sampler.start) >= w.config.Quotas.Interval; w.restart || outlasted {
		w.problems.merge(w.sampler.begin(ctx)...)
		w.guard.beginAt(w.sampler.tracks)
		w.restart = false
	}
	if !w.DryRun {
		w.prune(ctx)
	}
	if ctx.Err() != nil {
		return // what failed was only cut short
	}
	pass.Problems, w.problems = w.problems, nil
	w.complaints.update(w.log, pass.Problems)
	notify(w.OnPass, pass)
}

// converge plans and applies. Its error is from the state.
func (w *watcher) converge(ctx context.Context, pass *Pass, mayCut bool) error {
	if !w.DryRun {
		unlock, err := w.awaitApplyLock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
		mayCut = w.recover(ctx) && mayCut
	}
	s, err := w.survey(ctx, w.config, false)
	if err != nil {
		return err
	}
	w.problems.merge(s.problems()...)
	for _, id := range sortedIDs(s.workers) {
		worker, _ := w.config.Worker(id)
		w.problems.add(id, s.checkAttainable(w.config, worker))
	}
	w.problems.add(theState, w.noteOutages(ctx, s))
	w.sampler.search = s.search
	pauses, err := w.store.Pauses(ctx, w.clock.Now())
	if err != nil {
		return err
	}
	snapshot, err := w.presentSnapshot(ctx, s)
	if err != nil {
		return err
	}
	w.noteBlindSpots(snapshot)
	held := append(s.held(w.config, pauses), w.retries.waiting(pass.Number, &w.problems)...)
	unled := w.unled(ctx, s)
	held = append(held, unled...)
	p, err := w.planner(w.config, snapshot, plan.Options{Held: held, RaiseOnly: !mayCut, NoMoves: true})
	if err != nil {
		w.problems.add(thePlanner, err)
		return nil
	}
	pass.Plan = p
	w.guard.brief(s.hosts, *pass, unled)
	if !w.DryRun {
		if err := w.enrolRedeployed(ctx, s); err != nil {
			w.problems.add(theState, err)
			mayCut = false
		}
		resizes := slices.DeleteFunc(s.tasksFor(w.config, p, held), task.moves)
		if err := w.carryOut(ctx, s, resizes, pass.Number, mayCut); err != nil {
			return err
		}
	}
	if !mayCut {
		return nil
	}
	return w.place(ctx, s, held, pass.Number)
}

func (w *watcher) carryOut(ctx context.Context, s survey, planned []task, number int, mayCut bool) error {
	r := w.newRun(w.config, s, planned)
	if !mayCut {
		planned = onlyRaises(planned)
	}
	s.blockUnreadable(planned)

	// What cannot even be tried is a problem to report, not an apply to journal.
	var tasks []task
	for _, t := range w.withoutBlindCuts(planned) {
		if obstacle := cmp.Or(t.blocked, s.checkEnforceable(t)); obstacle != nil {
			w.problems.add(t.Worker, obstacle)
			if t.moves() { // the others may have counted on it
				return nil
			}
		} else {
			tasks = append(tasks, t)
		}
	}
	entry, err := r.executeUrgently(ctx, record.ByWatch, tasks)
	w.restart = w.restart || r.touched
	w.problems.merge(entry.undone()...)
	w.retries.note(number, entry)
	w.announce(entry)
	return err
}

// awaitApplyLock waits for as long as another apply runs.
func (w *watcher) awaitApplyLock(ctx context.Context) (unlock func(), err error) {
	unlock, err = w.store.Lock(ctx, state.ApplyLock, watchCommand, 0)
	holder, busy := lockedBy(err)
	if busy {
		w.log.Info("waiting for another command to end", "command", holder.Command, "pid", holder.PID)
		w.restart = true
	}
	for busy && ctx.Err() == nil {
		unlock, err = w.store.Lock(ctx, state.ApplyLock, watchCommand, passPatience)
		_, busy = lockedBy(err)
	}
	return unlock, err
}

// recover reports whether the state could take all that it did. If not, a move
// may still be open, and no other must begin.
func (w *watcher) recover(ctx context.Context) (ok bool) {
	entries, unclosed := w.closeAbandoned(ctx, w.config)
	w.problems.add(theState, unclosed)
	for _, entry := range entries {
		w.log.Warn("closed an apply that was cut off", "apply", entry.ID, "changes", len(entry.Changes), "not_made", len(entry.undone()))
	}
	waiting, err := w.tieLooseEnds(ctx, w.config)
	w.problems.merge(waiting...)
	w.problems.add(theState, err)
	return unclosed == nil && err == nil
}
