package lang

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// maxChoices bounds the digest and the planner, which list the candidates of each worker.
const maxChoices = 20_000_000

// asCandidates sorts them, since their order means nothing.
func (d *decoder) asCandidates(value cty.Value) ([]string, error) {
	candidates, err := schema.List(d.nodeNames.asName, "[node.gw, node.vm], or values(node.gw) where it has for_each")(value)
	slices.Sort(candidates)
	return slices.Compact(candidates), err
}

// locate settles the nodes that a worker may run on. It leaves none where a
// mistake hides them.
func (d *decoder) locate(w *worker) {
	switch {
	case !w.block.Sure("node", "nodes"):
		w.Node, w.Candidates = "", nil
	case w.Node != "":
		w.Candidates = []string{w.Node}
	case w.Candidates != nil:
		d.checkOneRuntime(w)
	case w.block.Sure("start_on"):
		w.Candidates, w.Stays = d.defaultCandidates(w.Worker), true
	}
	if len(w.Candidates) == 1 {
		w.Node = w.Candidates[0]
	}
	if _, listed := slices.BinarySearch(w.Candidates, w.StartOn); w.StartOn != "" && w.Candidates != nil && !listed {
		w.block.Reject("start_on", "Worker starts on a node it may not use",
			"Node %q is not one of this worker's. Add it to nodes, or start on one of them; to move every worker off a node, set its drain.", w.StartOn)
	}
	if d.choices += len(w.Candidates); d.choices > maxChoices {
		w.block.Log.Budget.Refusef(w.block.Range, "Workers may run on too many nodes", "The nodes that each worker may run on "+
			"can sum to at most %s. Pin workers with node, or narrow them with nodes.", maxChoices)
	}
	if s := d.survey(w.Candidates); !s.sound {
		d.checkEnginesDiffer(w)
		d.checkOneCluster(w)
		s.sound = w.Candidates != nil
	}
}

// survey is what holds for a list of candidates, which many workers may share.
type survey struct {
	sound bool       // a worker could move between them
	room  Millicores // of the largest; -1 if that is not known
	sites siteSet    // empty if a mistake hides them
}

func (d *decoder) survey(candidates []string) *survey {
	if len(candidates) == 0 {
		return &survey{room: -1}
	}
	if d.surveys[&candidates[0]] == nil {
		d.surveys[&candidates[0]] = &survey{room: d.largest(candidates), sites: d.sitesOf(candidates...)}
	}
	return d.surveys[&candidates[0]]
}

func (d *decoder) largest(nodes []string) (room Millicores) {
	for _, name := range nodes {
		n := d.nodes[name]
		if !n.block.Valid("cpu") || !n.block.Sure("reserved", "overcommit") {
			return -1
		}
		room = max(room, n.Allocatable(0))
	}
	return room
}

// defaultCandidates gives every node that a worker could be found on: those
// with the runtime of its first node or of its pods, or else those that have a
// runtime, if any has. Workers share the slice.
func (d *decoder) defaultCandidates(w Worker) []string {
	if d.nodes[w.StartOn].Pool || (w.StartOn != "" && w.Target.isLocal()) {
		return []string{w.StartOn}
	}
	if w.StartOn != "" {
		return d.byRuntime[d.nodes[w.StartOn].runtimeKind()]
	}
	if _, isPods := w.Target.Pods(); isPods && d.byRuntime[Kubernetes] != nil {
		return d.byRuntime[Kubernetes]
	}
	if w.Target.isLocal() && d.byRuntime[Cgroup] != nil {
		return d.byRuntime[Cgroup]
	}
	for _, kind := range []RuntimeKind{Docker, Simulator, Kubernetes, Cgroup} {
		if nodes := d.byRuntime[kind]; nodes != nil {
			return nodes
		}
	}
	return d.byRuntime[unconnected]
}

func (d *decoder) checkOneRuntime(w *worker) {
	first := d.nodes[w.Candidates[0]]
	for _, name := range w.Candidates[1:] {
		if n := d.nodes[name]; n.runtimeKind() != first.runtimeKind() && n.block.Sure("runtime") && first.block.Sure("runtime") {
			w.block.Reject("nodes", "Candidates have different runtimes",
				"Node %q has %s and node %q has %s, so no worker can move between them. List nodes of one kind.",
				first.Name, first.describeRuntime(), n.Name, n.describeRuntime())
			w.Candidates = nil
			return
		}
	}
}

func (n node) describeRuntime() string {
	if n.Runtime == nil {
		return "no runtime"
	}
	return fmt.Sprintf("runtime %q", n.Runtime.Kind)
}

// checkEnginesDiffer makes sure that finding a container tells its node.
func (d *decoder) checkEnginesDiffer(w *worker) {
	byHost := map[string]string{}
	for _, name := range w.Candidates {
		n := d.nodes[name]
		if !n.runs(Docker) || !n.block.Sure("runtime") {
			return
		}
		if other, taken := byHost[n.Runtime.Host]; taken {
			w.block.Reject("nodes", "Candidates share a Docker engine", "Nodes %q and %q have the same host, so vrb cannot tell "+
				"which one worker %q is on. Give each node its own host, or pin the worker with node.", other, name, w.ID.Worker)
			w.Candidates = nil
			return
		}
		byHost[n.Runtime.Host] = name
	}
}

// checkFit refuses a limit that no candidate could give even to one worker.
func (d *decoder) checkFit(w worker) {
	room := d.survey(w.Candidates).room
	name, least := "min_cpu", w.MinCPU
	if w.CPU > 0 {
		name, least = "cpu", w.CPU
	}
	if room < 0 || !w.block.Valid(name) || least <= room {
		return
	}
	largest := "its node"
	if w.Node == "" {
		largest = "the largest of its nodes"
	}
	w.block.Reject(name, "Limit does not fit the node",
		"This worker asks for %s, but %s has %s to give. Ask for less; a bare number is in cores.", least, largest, room)
}

// runsOn reports whether a worker is known to be on a kind of runtime.
func (d *decoder) runsOn(w Worker, kind RuntimeKind) bool {
	if len(w.Candidates) == 0 {
		return false
	}
	n := d.nodes[w.Candidates[0]]
	return n.runs(kind) && n.block.Sure("runtime")
}
