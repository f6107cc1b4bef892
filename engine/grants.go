package engine

import (
	"math"
	"sync"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// grants keeps the guard and a pass, which act side by side, out of each other's
// way: from resizing one worker at once, and from both spending the same room.
// The zero value is ready for use.
type grants struct {
	mu     sync.Mutex
	turns  map[lang.WorkerID]chan struct{}
	newest map[lang.WorkerID]grant
	ended  moment
	// unsaved are instances as they were before a raise, where the state could not take that.
	unsaved map[instanceAt]record.Instance
}

// moment counts the raises that have ended.
type moment uint64

const underWay moment = math.MaxUint64

type grant struct {
	node  string
	limit record.Limit
	ended moment
	by    *survey // tells a run's own raises from others'
}

type instanceAt struct{ node, id string }

func (g *grants) locked() (unlock func()) {
	g.mu.Lock()
	if g.turns == nil {
		g.turns, g.newest, g.unsaved = map[lang.WorkerID]chan struct{}{}, map[lang.WorkerID]grant{}, map[instanceAt]record.Instance{}
	}
	return g.mu.Unlock
}

func (g *grants) now() moment {
	defer g.locked()()
	return g.ended
}

// promise notes a raise that is about to be made, and gives what to call once it has been.
func (g *grants) promise(t task, by *survey) (end func()) {
	defer g.locked()()
	g.newest[t.Worker] = grant{t.To.Node, t.To.Limit, underWay, by}
	return func() {
		defer g.locked()()
		if g.ended++; g.newest[t.Worker].by == by {
			g.newest[t.Worker] = grant{t.To.Node, t.To.Limit, g.ended, by}
		}
	}
}

// unseenBy lists what others' raises take beyond the limits in a survey.
func (g *grants) unseenBy(s *survey) (taken []record.Stray) {
	defer g.locked()()
	for id, grant := range g.newest {
		for _, instance := range s.readings[id].Instances {
			if grant.by != s && grant.ended > s.readAt && instance.Limit.Below(grant.limit) {
				taken = append(taken, record.Stray{Node: grant.node, Limit: grant.limit - instance.Limit})
			}
		}
	}
	return taken
}

// takeTurn waits until nobody else is resizing a worker.
func (g *grants) takeTurn(id lang.WorkerID) (end func()) {
	unlock := g.locked()
	if g.turns[id] == nil {
		g.turns[id] = make(chan struct{}, 1)
	}
	turn := g.turns[id]
	unlock()
	turn <- struct{}{}
	return func() { <-turn }
}

// asFirstSeen gives an instance as it was before any raise that the state does
// not know of. If remember is set, this one is about to be such a raise.
func (g *grants) asFirstSeen(node string, instance record.Instance, remember bool) record.Instance {
	defer g.locked()()
	key := instanceAt{node, instance.ID}
	if first, raised := g.unsaved[key]; raised {
		return first
	}
	if remember {
		g.unsaved[key] = instance
	}
	return instance
}
