package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// Refresh gathers what a plan depends on, from the state and the runtimes. It
// writes nothing. What cannot be read is a Problem in the snapshot, not an error.
func (e *Engine) Refresh(ctx context.Context, config *lang.Config) (record.Snapshot, error) {
	e.runtimes.retryHung()
	survey, err := e.survey(ctx, config, false)
	if err != nil {
		return record.Snapshot{}, err
	}
	snapshot, err := e.snapshot(ctx, config, survey)
	if err == nil {
		e.assess(ctx, config, survey, snapshot)
	}
	return snapshot, err
}

// survey is the adopted workers and the runtimes at one moment.
type survey struct {
	found
	search    search
	adopted   ledger
	looseEnds looseEnds
	openMoves []record.Change // that have begun
	hosts     map[string]record.Host
}

// recorded gives the part of a survey that comes from the state.
func (e *Engine) recorded(ctx context.Context) (s survey, err error) {
	if s.adopted, err = e.ledger(ctx); err != nil {
		return s, err
	}
	if s.looseEnds, err = e.looseEnds(ctx); err != nil {
		return s, err
	}
	open, err := e.store.OpenApplies(ctx)
	for _, apply := range open {
		s.openMoves = append(s.openMoves, slices.DeleteFunc(apply.Changes, func(c record.Change) bool { return !isMidMove(c) })...)
	}
	return s, err
}

// isMoving reports whether a worker must be left alone until its move is finished
// or undone. Which of its copies is the worker is not yet settled.
func (s survey) isMoving(id lang.WorkerID) bool {
	return slices.ContainsFunc(s.openMoves, func(c record.Change) bool { return c.Worker == id })
}

// survey reads the configuration's workers and the adopted ones. A worker that
// is both is read where the configuration has it, unless it is to be released.
func (e *Engine) survey(ctx context.Context, config *lang.Config, releasing bool) (survey, error) {
	s, err := e.recorded(ctx)
	if err != nil {
		return s, err
	}
	search, configured := searchFor(config, s.adopted, s.looseEnds), workersOf(config)
	for id, adoption := range s.adopted {
		if _, stays := configured[id]; releasing || !stays {
			search.onlyAt(id, adoptedAt(adoption))
		}
	}
	s = e.complete(ctx, s, search, endpointsOf(config))
	return s, cmp.Or(ctx.Err(), e.dateOutages(ctx, config, s.hosts))
}

// complete reads the workers, their nodes, and the further nodes given.
func (e *Engine) complete(ctx context.Context, s survey, search search, nodes map[string]endpoint) survey {
	for _, id := range sortedIDs(search) {
		home := search[id].home
		if _, listed := nodes[home.node]; !listed && home.node != "" {
			nodes[home.node] = home
		}
	}
	s.search = search
	var hosts sync.WaitGroup
	hosts.Go(func() { s.hosts = e.runtimes.hosts(ctx, nodes) })
	s.found = e.runtimes.find(ctx, search, limitsOnly)
	hosts.Wait()
	return s
}

func (e *Engine) snapshot(ctx context.Context, config *lang.Config, s survey) (record.Snapshot, error) {
	histories, err := e.store.Histories(ctx, plan.Memory(config.Quotas), topologyNames(config)...)
	if err != nil {
		return record.Snapshot{}, fmt.Errorf("read observations: %w", err)
	}
	snapshot := record.Snapshot{
		Now:       e.clock.Now(),
		Histories: histories,
		Hosts:     s.hosts,
		Live:      make(map[lang.WorkerID]record.LiveWorker, len(s.workers)),
	}
	for id, at := range s.workers {
		snapshot.Live[id] = liveWorker(at, s.readings[id], s.adopted[id].Limit)
	}
	for _, id := range sortedIDs(s.adopted) {
		// A worker that now names other containers is yet to be adopted.
		if !retargeted(s.adopted[id], s.workers[id], s.readings[id]) {
			snapshot.Adopted = append(snapshot.Adopted, s.adopted[id])
		}
	}
	return snapshot, nil
}

// liveWorker shows a limit that the runtime rounded as the one that vrb set, or
// every plan would set it again.
func liveWorker(at location, reading providers.Reading, set record.Limit) record.LiveWorker {
	if reading.Err != nil {
		return record.LiveWorker{Node: at.node, Problem: oneLine(reading.Err)}
	}
	instances := instancesOf(reading)
	for i := range instances {
		if holds(instances[i].Limit, set) {
			instances[i].Limit = set
		}
	}
	return record.LiveWorker{Node: at.node, Instances: instances}
}

func (s survey) problems() problemList {
	problems := problemList{}
	for _, id := range sortedIDs(s.readings) {
		problems.add(id, s.readings[id].Err)
	}
	problems.merge(s.unread...)
	return problems
}
