package machine

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/simulator/internal/bill"
	"github.com/vrebalance/vrb/providers/simulator/internal/load"
)

// mostBatches is the most batches a second that a source may offer. Beyond it a
// simulated minute takes so long that a command would seem to hang.
const mostBatches = 100_000

// Spec is the truth about the nodes, the network and what runs on them.
type Spec struct {
	Nodes       []lang.Node // those with no runtime too, which may hold sources, sinks and brokers
	Sites       []lang.Site
	Links       []lang.Link
	MessageSize lang.Bytes // 0 counts each event as one message
	Seed        uint64
	Topologies  []Topology
}

// Topology is a dataflow whose workers are all simulated, and its load. Each
// worker's StartOn is set.
type Topology struct {
	lang.Topology
	Load   load.Profile
	Script Script // in place of the load and the rates
}

// Describe gives the simulated part of a configuration. It reads the trace
// files that its topologies name.
func Describe(config *lang.Config) (Spec, error) {
	spec := Spec{Nodes: config.Nodes, Sites: config.Sites, Links: config.Links, MessageSize: bill.MessageSize(config.Pricing)}
	simulated := map[string]lang.SiteKind{}
	for _, node := range config.Nodes {
		if node.Runtime != nil && node.Runtime.Kind == lang.Simulator {
			simulated[node.Name] = spec.site(node.Site).Kind
			spec.Seed += node.Runtime.Seed
		}
	}
	for _, t := range config.Topologies {
		topology, err := describeTopology(t, simulated)
		if err != nil {
			return Spec{}, fmt.Errorf("simulate topology %s: %w", t.Name, err)
		}
		if topology != nil {
			spec.Topologies = append(spec.Topologies, *topology)
		}
	}
	return spec, nil
}

// describeTopology gives nil for a topology with no simulated worker.
func describeTopology(t lang.Topology, simulated map[string]lang.SiteKind) (*Topology, error) {
	t.Workers = slices.Clone(t.Workers)
	var outside []string
	for i, w := range t.Workers {
		t.Workers[i].StartOn = firstNode(w, simulated)
		if _, ok := simulated[t.Workers[i].StartOn]; !ok {
			outside = append(outside, w.ID.Worker)
		}
	}
	switch {
	case len(outside) == len(t.Workers):
		return nil, nil
	case len(outside) > 0:
		return nil, fmt.Errorf("worker %s is not on a simulated node, as the others are", outside[0])
	}
	profile, err := loadOf(t)
	return &Topology{Topology: t, Load: profile}, err
}

// firstNode deploys a worker that says nothing of it the traditional way: in the cloud.
func firstNode(w lang.Worker, simulated map[string]lang.SiteKind) string {
	first := func(kind lang.SiteKind) string {
		if i := slices.IndexFunc(w.Candidates, func(node string) bool { return simulated[node] == kind }); i >= 0 {
			return w.Candidates[i]
		}
		return ""
	}
	return cmp.Or(w.Node, w.StartOn, first(lang.Cloud), first(lang.Edge))
}

func (s *Spec) site(name string) lang.Site {
	if i := slices.IndexFunc(s.Sites, func(site lang.Site) bool { return site.Name == name }); i >= 0 {
		return s.Sites[i]
	}
	return lang.Site{Name: name, Kind: lang.Edge, LAN: lang.DefaultLAN()}
}

func loadOf(t lang.Topology) (load.Profile, error) {
	profile, peak, err := load.New(t.Simulation.Load)
	if err != nil {
		return nil, err
	}
	for _, source := range t.Graph.Sources {
		if rate := peak * float64(source.Rate); rate > mostBatches*float64(t.Simulation.Batch) {
			return nil, fmt.Errorf("source %s peaks at %.0f events/s, too many for batches of %d: set batch in the topology's simulation block to %.0f or more",
				source.Name, rate, t.Simulation.Batch, math.Ceil(rate/mostBatches))
		}
	}
	return profile, nil
}
