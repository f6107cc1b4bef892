package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// claim is an amount of a node.
type claim struct {
	cpu    lang.Millicores
	memory lang.Bytes
}

func (c claim) plus(d claim) claim  { return claim{c.cpu + d.cpu, c.memory + d.memory} }
func (c claim) minus(d claim) claim { return claim{c.cpu - d.cpu, c.memory - d.memory} }

// room is what each node has left as the tasks of one apply are carried out.
type room struct {
	left          map[string]claim
	before, after map[lang.WorkerID]claim
	vacated       map[lang.WorkerID]bool
	lenient       bool // it refuses no raise
}

// newRoom allows a node at least what a plan's tasks leave on it, so that a plan
// which cannot avoid an overload is still carried out, but less what the plan has
// not counted. With no configuration, the tasks are all that it goes by.
func (s survey) newRoom(config *lang.Config, tasks []task) room {
	r := room{map[string]claim{}, map[lang.WorkerID]claim{}, map[lang.WorkerID]claim{}, map[lang.WorkerID]bool{}, config == nil}
	if config == nil {
		config = &lang.Config{}
	}
	for _, t := range tasks {
		if t.Kind == record.Release {
			continue
		}
		worker, _ := config.Worker(t.Worker)
		instances, memory := instancesOf(s.readings[t.Worker]), memoryOf(config, t.Worker)
		if len(instances) == 0 {
			instances = []record.Instance{{Limit: t.From.Limit}}
		}
		replicas := lang.Millicores(len(instances))
		r.left[t.From.Node] = r.left[t.From.Node].minus(claim{t.From.Limit.Or(worker.MinCPU) * replicas, memory})
		r.left[t.To.Node] = r.left[t.To.Node].plus(claim{t.To.Limit.Or(worker.MinCPU) * replicas, memory})
		r.before[t.Worker], r.after[t.Worker] = claim{sumOf(instances, worker), memory}, claim{sumOf(t.resized(instances), worker), memory}
	}
	vacancies := s.vacancies(config)
	for node, gain := range r.left {
		var memory lang.Bytes
		if !r.lenient {
			memory = s.spareMemory(config, node)
		}
		r.left[node] = claim{max(gain.cpu, vacancies[node].planned) - vacancies[node].unplanned, max(gain.memory, memory)}
	}
	return r
}

func memoryOf(config *lang.Config, id lang.WorkerID) (memory lang.Bytes) {
	topology, _ := config.Topology(id.Topology)
	for _, operator := range topology.Graph.Operators {
		if operator.Worker == id.Worker {
			memory += operator.Memory + operator.State
		}
	}
	return memory
}

func (s survey) spareMemory(config *lang.Config, name string) lang.Bytes {
	const unbounded = 1 << 60
	node, _ := config.Node(name)
	if node.Memory == 0 {
		return unbounded
	}
	spare := node.Memory
	for id, at := range s.workers {
		if at.node == name {
			spare -= memoryOf(config, id)
		}
	}
	return spare
}

func (r room) clone() room {
	r.left, r.vacated = maps.Clone(r.left), maps.Clone(r.vacated)
	return r
}

func (r room) fits(t task) bool {
	left := r.left[t.To.Node].minus(r.after[t.Worker])
	return left.cpu >= 0 && left.memory >= 0
}

func (r room) check(t task) error {
	if !r.fits(t) {
		return fmt.Errorf("node %q has no room for it, because a change that was to make room was not made", t.To.Node)
	}
	return nil
}

// growth is what a resize adds to its node.
func (r room) growth(t task) lang.Millicores { return r.after[t.Worker].cpu - r.before[t.Worker].cpu }

// frees reports whether a resize is a cut, or levels its replicas downwards.
func (r room) frees(t task) bool { return t.cuts() || r.growth(t) < 0 }

// reserve takes the room for a resize before it is tried, since one that fails may
// yet have taken effect.
func (r room) reserve(t task) error {
	growth := max(r.growth(t), 0)
	if growth > max(r.left[t.To.Node].cpu, 0) && !t.cuts() && !r.lenient {
		return fmt.Errorf("node %q has no room for this raise, because a cut on it was not made, or a worker did not leave it", t.To.Node)
	}
	r.left[t.To.Node] = r.left[t.To.Node].minus(claim{cpu: growth})
	return nil
}

// noteCut gives back the room that a resize has freed.
func (r room) noteCut(t task) {
	r.left[t.To.Node] = r.left[t.To.Node].minus(claim{cpu: min(r.growth(t), 0)})
}

func (r room) vacate(t task) {
	if !r.vacated[t.Worker] {
		r.left[t.From.Node], r.vacated[t.Worker] = r.left[t.From.Node].plus(r.before[t.Worker]), true
	}
}

// note accounts for a move that has ended. One that has failed may have left a copy on both nodes.
func (r room) note(t task, outcome record.Outcome) {
	if outcome == record.Done {
		r.vacate(t)
	} else if r.vacated[t.Worker] {
		r.left[t.From.Node] = r.left[t.From.Node].minus(r.before[t.Worker])
	}
	if outcome == record.Done || outcome == record.Failed {
		r.left[t.To.Node] = r.left[t.To.Node].minus(r.after[t.Worker])
	}
}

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
