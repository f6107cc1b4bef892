package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// In a parallel-track move a worker runs on two nodes. Its second copy is the
// one at the end of the move where a survey does not have it. That copy is
// guarded too, or it would take over with a backlog.

func (s survey) secondCopies() roster {
	copies := roster{}
	for _, move := range s.openMoves {
		for _, at := range []location{origin(move), destination(move)} {
			if at.node != s.workers[move.Worker].node {
				copies[move.Worker] = at
			}
		}
	}
	return copies
}

// fromOtherEnd gives the survey with each worker's two copies changing places.
func (s survey) fromOtherEnd() survey {
	other := s.clone()
	for id, at := range s.secondCopies() {
		if second, read := s.copies[workerOn{id, at.node}]; read {
			other.copies[workerOn{id, s.workers[id].node}] = s.readings[id]
			other.workers[id], other.readings[id] = at, second
		}
	}
	return other
}

// counted gives a worker's instances on a node, with the limits that a snapshot has for them.
func (s survey) counted(on workerOn) []record.Instance {
	at, reading, adoption := s.workers[on.id], s.readings[on.id], s.adopted[on.id]
	switch {
	case at.node != on.node:
		return instancesOf(s.copies[on])
	case reading.Err != nil && !isGone(reading):
		return slices.Repeat([]record.Instance{{Limit: adoption.Limit}}, len(adoption.Instances))
	default:
		return liveWorker(at, reading, adoption.Limit).Instances
	}
}

// stray is a copy that may be running, with the limit last recorded for it.
type stray struct {
	id    lang.WorkerID
	at    location
	limit record.Limit
}

// recordedStrays lists the copies that are yet to be got rid of, and both copies of each open move.
func (s survey) recordedStrays() (strays []stray) {
	for _, end := range s.looseEnds {
		at := location{endpoint{node: end.Node, runtime: end.Runtime}, end.Target}
		switch end.Kind {
		case stepDiscard:
			strays = append(strays, stray{end.Worker, at, end.Limit})
		case stepRetire:
			strays = append(strays, stray{end.Worker, at, end.Instance.Limit})
		default:
		}
	}
	for _, c := range s.openMoves {
		strays = append(strays, stray{c.Worker, origin(c), c.From.Limit}, stray{c.Worker, destination(c), c.To.Limit})
	}
	return strays
}

func (e *Engine) readStrays(ctx context.Context, s survey) map[workerOn]providers.Reading {
	var batches batches
	for _, stray := range s.recordedStrays() {
		if stray.at.node != s.workers[stray.id].node {
			batches.add(stray.id, stray.at)
		}
	}
	copies := map[workerOn]providers.Reading{}
	for i, results := range e.runtimes.readBatches(ctx, batches.list, limitsOnly) {
		for j, id := range batches.list[i].workers {
			copies[workerOn{id, batches.list[i].at.node}] = results[j]
		}
	}
	return copies
}

// strays take what was recorded, unless they have been seen with more.
func (s survey) strays() (strays []record.Stray) {
	for _, stray := range s.recordedStrays() {
		if seen := s.copies[workerOn{stray.id, stray.at.node}]; len(seen.Instances) > 0 && stray.limit.Below(limitOf(seen)) {
			stray.limit = limitOf(seen)
		}
		strays = append(strays, record.Stray{Worker: stray.id, Node: stray.at.node, Limit: stray.limit})
	}
	return strays
}

// asReplicas joins the readings of second copies to those of their workers.
func asReplicas(first, second readings) readings {
	both := maps.Clone(first)
	for id, reading := range second {
		if reading.Err == nil {
			reading.Instances = slices.Concat(first[id].Instances, reading.Instances)
			both[id] = reading
		}
	}
	return both
}
