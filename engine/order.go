package engine

import (
	"cmp"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// order puts cuts before moves before raises, so that no node is overfull on the way.
// Releases go last, when a renamed worker has taken its containers over.
func (r room) order(tasks []task) {
	turn := func(t task) int {
		switch {
		case t.Kind == record.Release:
			return 3
		case t.moves():
			return 1
		case r.frees(t):
			return 0
		default:
			return 2
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(turn(a), turn(b)) })
	r.orderMoves(tasks)
}

// orderMoves reorders the moves among sorted tasks so that each finds room.
// Where none would, it has one worker of the cycle stopped ahead of its turn.
func (r room) orderMoves(tasks []task) {
	first := slices.IndexFunc(tasks, task.moves)
	if first < 0 {
		return
	}
	r = r.clone()
	for _, t := range tasks[:first] {
		r.note(t, record.Done)
	}
	waiting := slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return !t.moves() })
	for turn := first; len(waiting) > 0; turn++ {
		var parked []lang.WorkerID
		for !slices.ContainsFunc(waiting, r.fits) {
			blocker, found := r.inCycle(waiting)
			if !found {
				break
			}
			r.vacate(blocker)
			parked = append(parked, blocker.Worker)
		}
		next := max(slices.IndexFunc(waiting, r.fits), 0)
		tasks[turn] = waiting[next]
		tasks[turn].parkFirst = parked
		r.note(waiting[next], record.Done)
		waiting = slices.Delete(waiting, next, next+1)
	}
}

// inCycle follows each move to one that is in its way until it comes round, and
// picks from that cycle a worker that would be paused anyway, if there is one.
func (r room) inCycle(waiting []task) (task, bool) {
	var path []task
	for t := waiting[0]; ; {
		i := slices.IndexFunc(waiting, func(next task) bool { return next.From.Node == t.To.Node && !r.vacated[next.Worker] })
		if i < 0 {
			return task{}, false
		}
		t = waiting[i]
		if again := slices.IndexFunc(path, func(seen task) bool { return seen.Worker == t.Worker }); again >= 0 {
			cycle := path[again:]
			return cycle[max(slices.IndexFunc(cycle, func(t task) bool { return !t.route.parallel() }), 0)], true
		}
		path = append(path, t)
	}
}
