package engine

import (
	"maps"
	"slices"

	"github.com/vrebalance/vrb/lang"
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
	if at := s.workers[on.id]; at.node == on.node {
		return liveWorker(at, s.readings[on.id], s.adopted[on.id].Limit).Instances
	}
	return instancesOf(s.copies[on])
}

// copyOn is the room that one end of a move takes: what was planned, unless it has been seen with more.
func (s survey) copyOn(id lang.WorkerID, end record.Placement) record.Stray {
	stray := record.Stray{Worker: id, Node: end.Node, Limit: end.Limit}
	if seen := s.copies[workerOn{id, end.Node}]; len(seen.Instances) > 0 && end.Limit.Below(limitOf(seen)) {
		stray.Limit = limitOf(seen)
	}
	return stray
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
