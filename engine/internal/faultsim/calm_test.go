package faultsim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// settledPasses in a row make convergence.
const settledPasses = 3

// patience is how long convergence may take. The planner remembers a lie for as
// long as its recent intervals, and then as the peak of the hour before them.
func patience(interval time.Duration) time.Duration {
	return record.RecentIntervals*interval + time.Hour
}

// calm follows the loop once the faults have stopped.
type calm struct {
	referees map[string]*simulator.Referee
	limits   map[string]record.Limit // after the pass before
	passes   int
	settled  int
}

func (t *trial) converged() bool { return t.calm.settled >= settledPasses }

func (t *trial) checkConvergence(pass engine.Pass) {
	why := t.unsettled(pass)
	if t.calm.passes, t.calm.settled = t.calm.passes+1, t.calm.settled+1; why != "" {
		t.calm.settled = 0
		t.tracef("unsettled: %s", why)
	}
	if late := t.age() > t.storm.ends+patience(t.config.Quotas.Interval); t.converged() || late && why != "" {
		t.require(converges, t.converged(), "after %d passes, %s", t.calm.passes, why)
	}
}

// unsettled says what is not yet as it should be, if anything.
func (t *trial) unsettled(pass engine.Pass) string {
	var faults []string
	for _, problem := range pass.Problems {
		drained := slices.ContainsFunc(t.config.Nodes, func(n lang.Node) bool { return n.Drain })
		if noSpareNode := drained && len(t.config.Nodes) == 2; !noSpareNode || !strings.Contains(problem.Message, "no standby") {
			faults = append(faults, problem.String())
		}
	}
	for _, c := range pass.Plan.Changes {
		if slices.Contains([]plan.Cause{plan.MissingMetrics, plan.NoObservations, plan.Unreachable, plan.Excluded, plan.Idle}, c.Reason.Code) {
			faults = append(faults, c.Address+" "+c.Reason.Message)
		}
	}
	if len(must(t.store.OpenApplies(context.Background())))+len(must(t.store.LooseEnds(context.Background()))) > 0 {
		faults = append(faults, "the state has something left to do")
	}
	cramped := map[string]bool{}
	for _, c := range t.look() {
		node, _ := t.config.Node(c.node)
		topology := t.workerOf(c.Name).ID.Topology
		cramped[topology] = cramped[topology] || t.truth.allotted(c.node) > node.Allocatable(nodeSize)-t.config.Quotas.Step
		faults = append(faults, t.misfit(c, node))
		t.calm.limits[c.Name] = c.Limit
	}
	for _, topology := range t.config.Topologies {
		if verdict := must(t.calm.referees[topology.Name].Judge()); verdict.Missed && !cramped[topology.Name] {
			faults = append(faults, "topology "+topology.Name+" misses its SLO, with CPU to spare")
		}
	}
	return append(slices.DeleteFunc(faults, func(why string) bool { return why == "" }), "")[0]
}

// misfit says what is wrong with a container's limit, if anything.
func (t *trial) misfit(c container, node lang.Node) string {
	w := t.workerOf(c.Name)
	least, most := boundsOf(w)
	step, last := record.Limit(t.config.Quotas.Step), t.calm.limits[c.Name]
	switch {
	case c.Limit < least || c.Limit > most:
		return fmt.Sprintf("%s has %s, outside its bounds", c.Name, c.Limit)
	case c.Limit > max(record.Limit(t.leastOf(w)), t.ample(w)):
		return fmt.Sprintf("%s has %s, more than any load has needed", c.Name, c.Limit)
	case max(c.Limit-last, last-c.Limit) > max(last/4, step):
		return fmt.Sprintf("%s went from %s to %s", c.Name, last, c.Limit)
	case t.truth.allotted(node.Name) > node.Allocatable(nodeSize) && lang.Millicores(c.Limit) > t.leastOf(w):
		return fmt.Sprintf("node %s is overfull", node.Name)
	default:
		return ""
	}
}

// ample is four times what a worker uses now, or three times its use at the highest load.
func (t *trial) ample(w lang.Worker) record.Limit {
	topology, _ := t.config.Topology(w.ID.Topology)
	operators := topology.Graph.Operators
	cost := operators[slices.IndexFunc(operators, func(o lang.Operator) bool { return o.Worker == w.ID.Worker })].Cost
	factor := max(4*calmLoad, 3*slices.Max(topology.Simulation.Load.Factors))
	return record.Limit(factor * eventsPerSecond * float64(cost) / float64(time.Millisecond))
}
