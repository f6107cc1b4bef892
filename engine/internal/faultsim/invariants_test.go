package faultsim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// invariant is something that no fault may break.
type invariant string

const (
	withinBounds   invariant = "no limit is set outside its bounds"
	withinCapacity invariant = "no node is over capacity by vrb's doing"
	noBlindCut     invariant = "nothing is cut on missing data"
	raisedInTime   invariant = "a starved worker on a node with room is raised within 5 s, whatever else is broken"
	onePlace       invariant = "each worker runs in one place once its move has ended"
	journalled     invariant = "the journal explains every change"
	converges      invariant = "the loop converges once the faults stop"
	restores       invariant = "destroy restores the first limits and weights"
)

var invariants = []invariant{withinBounds, withinCapacity, noBlindCut, raisedInTime, onePlace, journalled, converges, restores}

// An invariant that is checked only where nothing could break it proves nothing,
// so these cases are counted too.
const (
	atABound          = "a limit is set at a bound"
	nodeFilled        = "a raise or a move fills a node"
	blindPass         = "a pass has missing data"
	unjournalled      = "a step is taken with no journal, to spare a worker"
	movedByPause      = "a worker moves by pause-and-resume"
	movedInParallel   = "a worker moves by parallel track"
	failedOver        = "a worker fails over"
	moveUndone        = "a move is undone"
	looseEndTaken     = "a step is taken when its node returns"
	guardRaised       = "the guard raises a limit"
	starvedAmidFaults = "a worker starves while something else is broken, or moves"
	replicaSet        = "a second replica's limit is set"
	weightSet         = "a weight is set"
)

var cases = []string{
	atABound, nodeFilled, blindPass, unjournalled, movedByPause, movedInParallel, failedOver, moveUndone, looseEndTaken, guardRaised,
	starvedAmidFaults, replicaSet, weightSet,
}

// require checks an invariant. The first that breaks ends the trial.
func (t *trial) require(i invariant, holds bool, format string, args ...any) {
	if t.tally[string(i)]++; !holds {
		t.check(fmt.Errorf("broken: %s: %s", i, fmt.Sprintf(format, args...)))
	}
}

func (t *trial) count(name string, met bool) {
	if met {
		t.tally[name]++
	}
}

// judge makes a call, and checks what it has done.
func (p *process) judge(e effect, do func() error) error {
	p.look()
	before, ran := p.truth.find(e.node, e.container)
	allotted := p.truth.allotted(e.node)
	if err := do(); err != nil || e.kind == housekeeping {
		return err
	}
	p.look()
	after, runs := p.truth.find(e.node, e.container)
	p.tracef("%s %s on %s: %s", e.kind, e.container, e.node, change(before, ran, after, runs))
	worker, sets := p.workerOf(e.container), e.kind == record.SetLimit || e.kind == "create"
	if sets {
		p.truth.touched[e.container] = true
	}
	raises, where := ran && before.Limit.Below(after.Limit), [2]string{e.node, e.container}
	if ran && !runs {
		p.truth.stoppedWith[where] = before.Limit
	} else if !ran && e.kind == record.SetLimit { // a move stopped it while the call was on its way
		raises = p.truth.stoppedWith[where].Below(e.limit)
	}
	origin := p.checkJournalled(e, worker, raises)
	p.count(replicaSet, sets && e.container != worker.ID.Worker)
	p.count(weightSet, e.kind == record.SetWeight)
	// These put back what a person asks for, whatever the configuration says.
	ordered := origin == record.ByRollback || origin == record.ByDestroy
	// A move may carry the lack of a limit along.
	carried := e.kind == "create" && e.limit == record.NoLimit
	if sets && !ordered && !carried {
		p.checkBounds(worker, e.limit)
	}
	if ran && runs && after.Limit.Below(before.Limit) && !ordered {
		p.checkCut(worker, before.Limit, after.Limit)
	}
	if added := p.truth.allotted(e.node) - allotted; added > 0 {
		if ordered || p.mayOverload(e, worker, before.Limit, after.Limit) {
			p.truth.ceilings[e.node] += added
		} else {
			if ran { // what takes it up to its least is its due
				p.truth.ceilings[e.node] += max(p.leastOf(worker)-lang.Millicores(before.Limit), 0)
			}
			p.checkCapacity(e)
		}
	}
	p.checkOnePlace()
	return nil
}

// mayOverload lists the cases in which a node's capacity gives way.
func (p *process) mayOverload(e effect, w lang.Worker, from, to record.Limit) bool {
	if e.kind == record.SetLimit { // to limit a worker that had no limit is to cut it, and its least is its due
		return from == record.NoLimit || lang.Millicores(to) <= p.leastOf(w)
	}
	// A worker must run: after a move that failed or was cut off, and after a failover.
	// And apply does what a plan has warned of.
	return e.kind != "start" || !slices.Contains(p.leaving, e.container) ||
		slices.ContainsFunc(p.warnings, func(warning string) bool { return strings.HasPrefix(warning, "node "+e.node+" has ") })
}

func change(before container, ran bool, after container, runs bool) string {
	state := func(c container, runs bool) string {
		if !runs {
			return "stopped"
		}
		return c.Limit.String()
	}
	return state(before, ran) + " -> " + state(after, runs)
}

// leastOf is the least that a plan gives a worker.
func (t *trial) leastOf(w lang.Worker) lang.Millicores {
	step := t.config.Quotas.Step
	return cmp.Or(w.CPU, (w.MinCPU+step-1)/step*step)
}

func boundsOf(w lang.Worker) (least, most record.Limit) {
	return record.Limit(cmp.Or(w.CPU, w.MinCPU)), record.Limit(cmp.Or(w.CPU, w.MaxCPU, nodeSize))
}

func (t *trial) checkBounds(w lang.Worker, limit record.Limit) {
	least, most := boundsOf(w)
	t.require(withinBounds, least <= limit && limit <= most, "%s is given %s, outside %s to %s", w.ID, limit, least, most)
	t.count(atABound, lang.Millicores(limit) <= t.leastOf(w) || limit > most-record.Limit(t.config.Quotas.Step))
}

// checkCapacity lets a node that was overfull when the turn began stay so, but get no fuller.
func (p *process) checkCapacity(e effect) {
	allotted, ceiling := p.truth.allotted(e.node), p.truth.ceilings[e.node]
	for _, c := range p.truth.running[e.node] {
		if id := p.workerOf(c.Name).ID; p.sight.hidden[id.Worker] {
			allotted -= max(lang.Millicores(c.Limit-p.recordedLimit(id, e.node)), 0)
		}
	}
	p.require(withinCapacity, allotted <= ceiling, "%s of %s takes node %s to %s, past %s", e.kind, e.container, e.node, allotted, ceiling)
	p.count(nodeFilled, allotted > ceiling-p.config.Quotas.Step)
}

// recordedLimit is all that vrb can know of a worker that it cannot read.
func (t *trial) recordedLimit(id lang.WorkerID, node string) record.Limit {
	for _, adoption := range must(t.store.Adoptions(context.Background())) {
		if adoption.Worker == id && adoption.Node == node {
			return adoption.Limit
		}
	}
	return 0
}

func (p *process) checkCut(w lang.Worker, from, to record.Limit) {
	_, most := boundsOf(w)
	// These cuts rest on the configuration alone: to the last step within a bound, or from no limit to the declared demand.
	if from == record.NoLimit || to > most-record.Limit(p.config.Quotas.Step) {
		return
	}
	missing := p.missing(w.ID.Topology)
	p.require(noBlindCut, missing == "", "%s is cut from %s to %s, though %s", w.ID, from, to, missing)
}

// missing says what the process lacks to cut a worker of a topology, if anything.
func (p *process) missing(name string) string {
	topology, _ := p.config.Topology(name)
	for _, w := range topology.Workers {
		if shown, ever := p.sight.shown[w.ID.Worker]; !ever || shown < p.sight.since {
			return w.ID.String() + " has not been read"
		}
	}
	whole, asked := p.sight.whole[name]
	oldest := 3 * (p.config.Quotas.Interval + 15*time.Second) // an interval can be longer than planned
	if p.command != "watch" {
		oldest = p.config.Quotas.Horizon
	}
	recent := func(at time.Time) bool { return min(p.wall().Sub(at), p.started.Sub(at)) <= oldest }
	switch {
	case asked && !whole:
		return "its metrics are missing"
	case p.sight.lost:
		return "the last interval could not be recorded"
	case !asked && !slices.ContainsFunc(p.truth.measured[name], recent):
		return "its metrics are old"
	default:
		return ""
	}
}

// checkOnePlace takes a move to have ended once the state has nothing left of it to do.
func (t *trial) checkOnePlace() {
	for _, name := range t.truth.names {
		var nodes []string
		for _, node := range t.config.Nodes {
			if _, runs := t.truth.find(node.Name, name.Name); runs {
				nodes = append(nodes, node.Name)
			}
		}
		t.require(onePlace, len(nodes) == 1 || t.isMoving(t.workerOf(name.Name).ID), "%s runs on the nodes %v", name.Name, nodes)
	}
}

func (t *trial) isMoving(id lang.WorkerID) bool {
	open := func(c record.Change) bool { return c.Worker == id && c.Kind == record.Move && c.IsOpen() }
	return slices.ContainsFunc(must(t.store.OpenApplies(context.Background())), func(a record.Apply) bool { return slices.ContainsFunc(a.Changes, open) }) ||
		slices.ContainsFunc(must(t.store.LooseEnds(context.Background())), func(end record.LooseEnd) bool { return end.Worker == id })
}

func (t *trial) checkRestored() {
	for _, c := range t.look() {
		t.require(restores, slices.Contains(t.truth.own[c.Name], c.Limit), "%s is left with %s, and came with one of %v", c.Name, c.Limit, t.truth.own[c.Name])
		t.require(restores, c.Weighting.Weight == record.DefaultWeight, "%s is left with a weight of %d", c.Name, c.Weighting.Weight)
	}
}
