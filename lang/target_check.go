package lang

import (
	"slices"

	"github.com/vrebalance/vrb/lang/internal/report"
)

// host is equal for two nodes that hold the same containers, as those that
// share a Docker engine do.
type host struct {
	node, docker string
	cgroups      string // their root, after a slash
	cluster      cluster
}

// cluster is zero for a node that is in none.
type cluster struct {
	kind                RuntimeKind
	kubeconfig, context string
}

func (n node) host() host {
	if n.runs(Docker) {
		return host{docker: n.Runtime.Host}
	}
	if n.runs(Cgroup) {
		return host{cgroups: "/" + n.Runtime.Root}
	}
	if n.runs(Kubernetes) {
		return host{node: n.Runtime.NodeName, cluster: cluster{Kubernetes, n.Runtime.Kubeconfig, n.Runtime.Context}}
	}
	return host{node: n.Name}
}

// anywhere stands for some host of the same cluster. No node has such a name.
func (h host) anywhere() host { return host{node: "*", cluster: h.cluster} }

// checkTargets finds two workers that are, or could come to be, one thing.
func (d *decoder) checkTargets() {
	for _, namesakes := range d.targets {
		if len(namesakes) == 1 {
			continue
		}
		claimed := map[host]*worker{}
		for i := range namesakes {
			d.claimTarget(&namesakes[i], claimed)
		}
	}
}

func (d *decoder) claimTarget(w *worker, claimed map[host]*worker) {
	for _, name := range w.Candidates {
		n := d.nodes[name]
		switch first := claimant(claimed, n); {
		case !n.block.Sure("runtime"):
		case first == nil:
			claimed[n.host()] = w
			if anywhere := n.host().anywhere(); claimed[anywhere] == nil || w.ID.Compare(claimed[anywhere].ID) < 0 {
				claimed[anywhere] = w
			}
		// With no engine, a name that nobody gave as a target stands for no container.
		case n.runs(Docker) || w.namesTarget() || first.namesTarget():
			w.rejectTarget(first, name)
			return
		}
	}
}

// claimant finds the worker that has a target on a node. A pool has it on every
// node of its cluster.
func claimant(claimed map[host]*worker, n node) *worker {
	at := n.host()
	if !n.runs(Kubernetes) || claimed[at] != nil {
		return claimed[at]
	}
	if at.node == "" {
		return claimed[at.anywhere()]
	}
	return claimed[host{cluster: at.cluster}]
}

func (w *worker) rejectTarget(first *worker, node string) {
	const summary = "Two workers on one target"
	kind, at := string(w.Target.Kind), report.Place(first.block.Range)
	own := "container or service"
	if w.Target.isLocal() {
		own = kind
	}
	if w.Node != "" && first.Node != "" {
		w.block.Reject(kind, summary, "The %s %q is already %s, at %s, and can have only one limit. Give each worker its own %s.",
			kind, w.Target.Name, first.ID, at, own)
		return
	}
	w.block.Reject(kind, summary, "On node %q, the %s %q could be this worker or %s, at %s. Give each worker its own container or service, or nodes that the other cannot use.",
		node, kind, w.Target.Name, first.ID, at)
}

func (w *worker) namesTarget() bool { return w.block.Has(string(w.Target.Kind)) }

// nameSimulatedNamesakes gives simulated workers of one name in several
// topologies a target each. Nothing exists that they would have to match.
func (d *decoder) nameSimulatedNamesakes(config *Config) {
	simulated := func(node string) bool { return d.nodes[node].runs(Simulator) }
	for _, topology := range config.Topologies {
		for i, w := range topology.Workers {
			if len(d.targets[w.Target]) > 1 && slices.ContainsFunc(w.Candidates, simulated) {
				topology.Workers[i].Target.Name = topology.Name + "/" + w.ID.Worker
			}
		}
	}
}
