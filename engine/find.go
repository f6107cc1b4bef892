package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
)

// search is where to look for each of a set of workers.
type search map[lang.WorkerID]candidates

// candidates are the nodes on which a worker may be running.
type candidates struct {
	target lang.Target
	nodes  []endpoint
	// home is where it was last known; zero if that is nowhere.
	home endpoint
	// offCandidates is set where home is among the nodes only because the worker has
	// yet to leave it.
	offCandidates bool
	// moving is set where a copy besides the one at home is vrb's own doing.
	moving bool
}

// searchFor lists the workers of a configuration that may be on a connected node.
// It leaves out the nodes that hold a copy which is yet to be got rid of.
func searchFor(config *lang.Config, adopted ledger, ends looseEnds) search {
	endpoints := endpointsOf(config)
	s := search{}
	for id, worker := range workersOf(config) {
		c := candidates{target: worker.Target, home: endpoints[cmp.Or(worker.Node, worker.StartOn)]}
		for _, node := range candidatesOf(worker) {
			if at, connected := endpoints[node]; connected && !ends.strayOn(id, node) {
				c.nodes = append(c.nodes, at)
			}
		}
		if at, connected := endpoints[adopted[id].Node]; connected && adopted[id].Target == worker.Target {
			if c.home, c.offCandidates = at, !slices.Contains(c.nodes, at); c.offCandidates {
				c.nodes = append(c.nodes, at)
			}
		}
		if len(c.nodes) > 0 {
			s[id] = c
		}
	}
	return s
}

func (e *Engine) search(ctx context.Context, config *lang.Config) (search, error) {
	s, err := e.recorded(ctx)
	return searchFor(config, s.adopted, s.looseEnds).allowingMoves(s), err
}

// allowingMoves notes which workers the state has in the middle of a move.
func (s search) allowingMoves(recorded survey) search {
	for id, c := range s {
		c.moving = recorded.isMoving(id)
		s[id] = c
	}
	return s
}

func candidatesOf(worker lang.Worker) []string {
	if worker.Node != "" {
		return []string{worker.Node}
	}
	return worker.Candidates
}

func (s search) onlyAt(id lang.WorkerID, at location) {
	s[id] = candidates{target: at.target, nodes: []endpoint{at.endpoint}, home: at.endpoint}
}

// sighting is what one node showed of one worker.
type sighting struct {
	at endpoint
	providers.Reading
}

// found is the result of a search. A worker that is nowhere may have no node.
type found struct {
	workers  roster
	readings readings
	// unread names the nodes that could not be looked at.
	unread problemList
}

// find reads each node once, whatever the number of workers that may be on it.
func (r *runtimes) find(ctx context.Context, s search, want detail) found {
	var batches batches
	for _, id := range sortedIDs(s) {
		for _, at := range s[id].nodes {
			batches.add(id, location{endpoint: at, target: s[id].target})
		}
	}
	f := found{workers: make(roster, len(s)), readings: make(readings, len(s))}
	sightings := make(map[lang.WorkerID][]sighting, len(s))
	for i, results := range r.readBatches(ctx, batches.list, want) {
		batch := batches.list[i]
		for j, id := range batch.workers {
			sightings[id] = append(sightings[id], sighting{batch.at, results[j]})
		}
		if isUnreachable(results[0].Err) {
			f.unread.add(nil, results[0].Err)
		}
	}
	for id, c := range s {
		seen := c.choose(sightings[id])
		f.workers[id], f.readings[id] = location{endpoint: seen.at, target: c.target}, seen.Reading
	}
	return f
}

// choose picks the one running copy, or says why there is not exactly one.
func (c candidates) choose(sightings []sighting) sighting {
	if len(sightings) == 1 {
		return sightings[0]
	}
	running := slices.DeleteFunc(slices.Clone(sightings), func(s sighting) bool { return s.Err != nil })
	if len(running) > 1 && c.offCandidates {
		running = slices.DeleteFunc(running, func(s sighting) bool { return s.at == c.home })
	}
	if home := slices.IndexFunc(running, func(s sighting) bool { return s.at == c.home }); home >= 0 && c.moving {
		return running[home]
	}
	switch len(running) {
	case 0:
		return sighting{c.home, providers.Reading{Err: c.absence(sightings)}}
	case 1:
		return running[0]
	default:
		err := fmt.Errorf("%s %q runs on more than one node (%s): stop all but one", c.target.Kind, c.target.Name, nodesOf(running))
		return sighting{c.home, providers.Reading{Err: err}}
	}
}

// absence wraps [providers.ErrNotFound] only if every node says so.
func (c candidates) absence(sightings []sighting) error {
	home := slices.IndexFunc(sightings, func(s sighting) bool { return s.at == c.home })
	if home >= 0 && !isGone(sightings[home].Reading) {
		return sightings[home].Err
	}
	if i := slices.IndexFunc(sightings, func(s sighting) bool { return !isGone(s.Reading) }); i >= 0 {
		return errors.New("it was not found running, and may be on node " + sightings[i].at.node + ": " + oneLine(sightings[i].Err))
	}
	likeliest := sightings[max(home, 0)]
	return fmt.Errorf("it runs on none of its nodes (%s); on %s, %w", nodesOf(sightings), likeliest.at.node, likeliest.Err)
}

func nodesOf(sightings []sighting) string {
	const most = 5
	var names []string
	for _, s := range sightings {
		names = append(names, s.at.node)
	}
	if slices.Sort(names); len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
