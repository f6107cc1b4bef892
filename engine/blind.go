package engine

import (
	"context"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// blindSpots are the topologies whose newest observation lacks some of their traffic.
func blindSpots(config *lang.Config, histories map[string]record.History) map[string]bool {
	blind := map[string]bool{}
	for _, topology := range config.Topologies {
		recent := histories[topology.Name].Recent
		blind[topology.Name] = len(recent) > 0 && !isWhole(topology.Metrics, recent[len(recent)-1])
	}
	return blind
}

// noteBlindSpots adds the topologies of which the last interval gave no observation.
func (w *watcher) noteBlindSpots(snapshot record.Snapshot) {
	w.blind = blindSpots(w.config, snapshot.Histories)
	for topology := range w.blind {
		if _, observed := w.latest[topology]; !observed && w.latest != nil {
			w.blind[topology] = true
		}
	}
}

// restsOnObservations is false for a task that the configuration alone calls for.
func (t task) restsOnObservations() bool {
	return !t.moves() && t.Kind != record.Release &&
		!slices.Contains([]plan.Cause{plan.Pinned, plan.Bounded, plan.Declared}, plan.Cause(t.ReasonCode))
}

// spareReplicas keeps an apply from cutting, in a blind spot, the replicas that have
// more than the tightest. A plan shows only that one, and so no such cut.
func (e *Engine) spareReplicas(ctx context.Context, config *lang.Config, tasks []task) error {
	histories, err := e.store.Histories(ctx, 1, topologyNames(config)...)
	blind := blindSpots(config, histories)
	for i, t := range tasks {
		if blind[t.Worker.Topology] && t.restsOnObservations() && !t.cuts() {
			tasks[i].neverCut = true
		}
	}
	return err
}

// withoutBlindCuts leaves out the cuts that a plan may have taken from an earlier
// interval, and those that come of giving every replica the same limit.
func (w *watcher) withoutBlindCuts(planned []task) (tasks []task) {
	for _, t := range planned {
		if w.blind[t.Worker.Topology] && t.restsOnObservations() {
			if t.neverCut = true; !t.raises() && (t.Kind == record.Resize || t.cuts()) {
				continue
			}
		}
		tasks = append(tasks, t)
	}
	return tasks
}
