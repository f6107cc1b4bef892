package faultsim

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// longestStarvation is how long a worker may be throttled in every period under one limit.
const longestStarvation = 5 * time.Second

// hunger is how one container has fared, second by second.
type hunger struct {
	last    providers.InstanceReading
	starved time.Duration
}

// watchForStarvation reads the true counters once a second.
func (t *trial) watchForStarvation(ctx context.Context) {
	hungers := map[string]hunger{}
	for ticker := time.NewTicker(time.Second); ; {
		select {
		case <-ctx.Done():
			ticker.Stop()
			return
		case <-ticker.C:
		}
		t.locked(func() { hungers = t.checkStarvation(hungers) })
	}
}

func (t *trial) checkStarvation(before map[string]hunger) map[string]hunger {
	now := map[string]hunger{}
	for _, c := range t.look() {
		if !t.couldBeRaised(c) {
			continue
		}
		reading := must(t.world.Runtime(c.node).Read(context.Background(), containerTargets(c.Name)))[0].Instances[0]
		h, was := hunger{last: reading}, before[c.Name].last
		from, to := was.Counters.Value, reading.Counters.Value
		const busy = 9 // periods of a second's ten
		if periods := to.Periods - from.Periods; was.Instance == reading.Instance && periods >= busy && to.ThrottledPeriods-from.ThrottledPeriods == periods {
			h.starved = before[c.Name].starved + time.Second
			t.require(raisedInTime, h.starved < longestStarvation, "%s has starved at %s on %s for %s", c.Name, c.Limit, c.node, h.starved)
			t.count(starvedAmidFaults, len(t.activeSpells()) > 0 || t.process.moving)
		}
		now[c.Name] = h
	}
	return now
}

// couldBeRaised leaves out only what no guard could answer: it is off or not yet
// at work, the worker's own node or readings are at fault, or there is no room.
// A copy that vrb is trying to get rid of is not the worker.
func (t *trial) couldBeRaised(c container) bool {
	p, w := t.process, t.workerOf(c.Name)
	if p == nil || !p.guarding || p.stopping() || !t.config.Quotas.Guard || t.truth.down[c.node] || t.age() < t.truth.excused[c.node] {
		return false
	}
	if slices.ContainsFunc(t.activeSpells(), func(a afflicted) bool { return a.subject == c.node || a.subject == w.ID.Worker }) {
		return false
	}
	if slices.ContainsFunc(must(t.store.LooseEnds(context.Background())), func(end record.LooseEnd) bool {
		return end.Worker == w.ID && end.Node == c.node && (end.Kind == "discard" || end.Kind == "retire")
	}) {
		return false
	}
	node, _ := t.config.Node(c.node)
	_, most := boundsOf(w)
	step := t.config.Quotas.Step
	whole := node
	whole.Overcommit = min(node.Overcommit, 1) // no one worker gets more than there is
	most = min(most, record.Limit(whole.Allocatable(nodeSize)))
	room := node.Allocatable(nodeSize) - t.presumedAllotted(c.node)
	isTightest := !slices.ContainsFunc(t.truth.running[c.node], func(other container) bool {
		return t.workerOf(other.Name).ID == w.ID && other.Limit < c.Limit
	})
	return isTightest && lang.Millicores(c.Limit)+step <= lang.Millicores(most) && room >= 2*step*lang.Millicores(len(containersOf(w.Target)))
}

// presumedAllotted adds what a node may be running, for all that vrb can know:
// workers with no limit or that it cannot read, and the copies that a move may have left.
func (t *trial) presumedAllotted(node string) lang.Millicores {
	sum := t.truth.allotted(node)
	if slices.ContainsFunc(t.truth.running[node], func(c container) bool { return c.Limit == record.NoLimit }) {
		return nodeSize
	}
	for _, adoption := range must(t.store.Adoptions(context.Background())) {
		id := adoption.Worker
		if _, hidden := t.storm.spells[afflicted{workerUnreadable, id.Worker}]; hidden && adoption.Node == node || t.isMoving(id) {
			sum += max(adoption.Limit.Or(nodeSize), t.promised(id, node)) * lang.Millicores(len(adoption.Instances))
		}
	}
	return sum
}

// promised is the limit with which a move that has begun is to start a worker on a node.
func (t *trial) promised(id lang.WorkerID, node string) lang.Millicores {
	for _, apply := range must(t.store.OpenApplies(context.Background())) {
		for _, c := range apply.Changes {
			if c.Worker == id && c.Kind == record.Move && c.IsOpen() && len(c.Steps) > 0 && c.To.Node == node {
				return c.To.Limit.Or(0)
			}
		}
	}
	return 0
}

func (t *trial) activeSpells() (active []afflicted) {
	for a, s := range t.storm.spells {
		if t.age() < s.until {
			active = append(active, a)
		}
	}
	return active
}
