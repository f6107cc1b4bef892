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
	turns  map[workerOn]chan struct{}
	newest map[workerOn]grant
	ended  moment
	// unsaved are instances as they were before a raise, where the state could not take that.
	unsaved map[instanceAt]record.Instance
}

// moment counts the raises that have ended.
type moment uint64

const underWay moment = math.MaxUint64

type grant struct {
	limit record.Limit
	ended moment
	by    *survey // tells a run's own raises from others'
}

// workerOn tells apart the two copies of a worker that is moving.
type workerOn struct {
	id   lang.WorkerID
	node string
}

type instanceAt struct{ node, id string }

func (g *grants) locked() (unlock func()) {
	g.mu.Lock()
	if g.turns == nil {
		g.turns, g.newest, g.unsaved = map[workerOn]chan struct{}{}, map[workerOn]grant{}, map[instanceAt]record.Instance{}
	}
	return g.mu.Unlock
}

func (g *grants) now() moment {
	defer g.locked()()
	return g.ended
}

// promise notes a raise that is about to be made, and gives what to call once it has been.
func (g *grants) promise(on workerOn, limit record.Limit, by *survey) (end func()) {
	defer g.locked()()
	if earlier := g.newest[on]; earlier.isUnseenBy(by) && limit.Below(earlier.limit) {
		return func() {} // no raise undoes a higher one, which goes on counting
	}
	g.newest[on] = grant{limit, underWay, by}
	return func() {
		defer g.locked()()
		if g.ended++; g.newest[on].by == by {
			g.newest[on] = grant{limit, g.ended, by}
		}
	}
}

func (g grant) isUnseenBy(s *survey) bool { return g.by != s && g.ended > s.readAt }

// unseenBy lists what others' raises take beyond the limits that the holder of a survey counts.
func (g *grants) unseenBy(s *survey, counted func(workerOn) []record.Instance) (taken []record.Stray) {
	defer g.locked()()
	for on, grant := range g.newest {
		if !grant.isUnseenBy(s) {
			continue
		}
		for _, instance := range counted(on) {
			if instance.Limit.Below(grant.limit) {
				taken = append(taken, record.Stray{Node: on.node, Limit: grant.limit - instance.Limit})
			}
		}
	}
	return taken
}

// takeTurn waits until nobody else is resizing a worker.
func (g *grants) takeTurn(on workerOn) (end func()) {
	unlock := g.locked()
	if g.turns[on] == nil {
		g.turns[on] = make(chan struct{}, 1)
	}
	turn := g.turns[on]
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
