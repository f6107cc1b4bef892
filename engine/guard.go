package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// patrol is one tick of the guard. It touches the state only if a worker starves.
func (w *watcher) patrol(ctx context.Context) {
	now := w.runtimes.readAll(ctx, w.sampler.batches, withCounters)
	for id, reading := range now {
		w.sampler.tracks[id].see(reading)
	}
	if alarms := w.guard.see(now); len(alarms) > 0 {
		w.problems.add(theState, w.relieve(ctx, alarms, now))
	}
}

// relieve raises starved workers, unless another command is changing limits.
func (w *watcher) relieve(ctx context.Context, alarms []alarm, now readings) error {
	unlock, err := w.store.Lock(ctx, state.ApplyLock, watchCommand, 0)
	if _, busy := lockedBy(err); busy {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	pauses, err := w.store.Pauses(ctx, w.clock.Now())
	if err != nil {
		return err
	}
	s, err := w.recorded(ctx)
	if err != nil {
		return err
	}
	s.found, s.hosts = found{workers: w.sampler.workers, readings: now}, w.guard.hosts
	alarms = slices.DeleteFunc(alarms, func(a alarm) bool {
		_, adopted := s.adopted[a.worker]
		return !adopted || pauses.Covers(a.worker) || s.isMoving(a.worker)
	})
	raises := onlyRaises(s.guardRaises(w.config, alarms)) // which have been fitted to their nodes
	entry, err := w.newRun(nil, s, raises).executeUrgently(ctx, record.ByGuard, raises)
	for _, change := range entry.Changes {
		if id := change.ID(); change.Outcome == record.Done {
			w.sampler.tracks[id].raised(change.After)
		} else {
			w.guard.held[id] = true // until the next pass
		}
	}
	w.problems.merge(entry.undone()...)
	w.announce(entry)
	return err
}

// guardRaises shares each node's spare CPU among the starved, by priority.
func (s survey) guardRaises(config *lang.Config, alarms []alarm) []task {
	priority := func(id lang.WorkerID) int {
		topology, _ := config.Topology(id.Topology)
		return topology.Priority
	}
	slices.SortFunc(alarms, func(a, b alarm) int {
		return cmp.Or(cmp.Compare(priority(b.worker), priority(a.worker)), a.worker.Compare(b.worker))
	})
	var tasks []task
	vacancies, given := s.vacancies(config), map[string]lang.Millicores{}
	for _, a := range alarms {
		id := a.worker
		worker, _ := config.Worker(id)
		from := limitOf(s.readings[id])
		replicas := lang.Millicores(len(s.readings[id].Instances))
		node := s.workers[id].node
		spare := vacancies[node].spare() - given[node]
		to := record.Limit(s.guardLimit(config, worker, lang.Millicores(from), spare/replicas, a.factor))
		if worker.CPU > 0 || from == record.NoLimit || to <= from {
			continue
		}
		given[node] += lang.Millicores(to-from) * replicas
		reason := plan.Reason{Code: plan.Guard, Message: a.why}
		tasks = append(tasks, newTask(id, record.Resize, s.workers[id], from, to, reason))
	}
	return tasks
}

// guardLimit is a factor above a limit, as far as the worker and its node allow.
func (s survey) guardLimit(config *lang.Config, worker lang.Worker, limit, spare lang.Millicores, factor float64) lang.Millicores {
	ceiling := limit + spare
	node, _ := config.Node(s.workers[worker.ID].node)
	allowed := record.LiveWorker{Instances: instancesOf(s.readings[worker.ID])}.Allowed()
	for _, bound := range []lang.Millicores{worker.MaxCPU, node.CPU, s.hosts[node.Name].CPU, allowed.Most} {
		if bound > 0 {
			ceiling = min(ceiling, bound)
		}
	}
	step := config.Quotas.Step
	raised := min(lang.Millicores(float64(limit)*factor).RoundUp(step), ceiling.RoundDown(step))
	return max(raised, worker.MinCPU) // someone may have left it with less
}
