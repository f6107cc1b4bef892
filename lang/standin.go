package lang

import (
	"slices"
	"strings"
)

// Managed is what the state knows of a worker's block.
type Managed struct {
	ID      WorkerID
	Node    string
	Runtime Runtime
	Target  Target
}

// StandIn makes do for a configuration that cannot be read. It has the workers,
// which must be sorted, where they are, and no SLO or bound.
func StandIn(workers []Managed) *Config {
	config := &Config{Quotas: DefaultQuotas(), IsStandIn: true}
	for _, w := range workers {
		if !slices.ContainsFunc(config.Nodes, func(n Node) bool { return n.Name == w.Node }) {
			node := defaultNode(w.Node)
			node.Runtime = &w.Runtime
			config.Nodes = append(config.Nodes, node)
		}
		if n := len(config.Topologies); n == 0 || config.Topologies[n-1].Name != w.ID.Topology {
			config.Topologies = append(config.Topologies, Topology{Name: w.ID.Topology, SLO: defaultSLO})
		}
		topology := &config.Topologies[len(config.Topologies)-1]
		topology.Workers = append(topology.Workers, Worker{ID: w.ID, Node: w.Node, Candidates: []string{w.Node}, Target: w.Target})
	}
	slices.SortFunc(config.Nodes, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
	return config
}
