package lang

import (
	"errors"
	"net/url"
	"slices"

	"github.com/vrebalance/vrb/lang/internal/report"
	"github.com/vrebalance/vrb/lang/internal/schema"
)

// node is a Node with its source, for checks that span blocks.
type node struct {
	Node
	block *schema.Block
}

// unconnected is the kind of runtime of a node that has none.
const unconnected = ""

func (n node) runtimeKind() RuntimeKind {
	if n.Runtime == nil {
		return unconnected
	}
	return n.Runtime.Kind
}

func (n node) runs(kind RuntimeKind) bool { return n.runtimeKind() == kind }

func (d *decoder) decodeNodes(blocks []*schema.Block, complete bool) []Node {
	d.nodeNames = namesOf("node", complete, blocks)
	d.nodes = make(map[string]node, len(blocks))
	byRuntime := map[RuntimeKind][]string{}
	var nodes []Node
	for _, b := range blocks {
		n := node{d.decodeNode(b), b}
		d.nodes[n.Name] = n
		nodes = append(nodes, n.Node)
		byRuntime[n.runtimeKind()] = append(byRuntime[n.runtimeKind()], n.Name)
		complete = complete && b.Sure("runtime")
	}
	if complete {
		d.byRuntime = byRuntime
	}
	d.checkSimulatorIsAlone()
	return nodes
}

func (d *decoder) decodeNode(b *schema.Block) Node {
	n := defaultNode(b.Label)
	b.Decode(
		schema.Attr("site", &n.Site, d.siteNames.asName),
		schema.Attr("cpu", &n.CPU, asLimit).Suspect(coresFrom(1000)),
		schema.Attr("reserved", &n.Reserved, asCPU).Suspect(coresFrom(50)),
		schema.Attr("overcommit", &n.Overcommit, asPositiveNumber.Where(func(n float64) bool { return n <= 100 }, "it is a factor, such as 1.5, and at most 100")),
		schema.Attr("speed", &n.Speed, asPositiveNumber),
		schema.Attr("memory", &n.Memory, asBytes.Where(positive[Bytes], "it must be above 0; leave it out for no bound")),
		schema.Attr("drain", &n.Drain, schema.Bool),
		schema.Attr("pool", &n.Pool, schema.Bool),
		schema.Nested("runtime", "kind"),
		schema.Nested("simulation"),
	)
	n.Simulation = decodeNodeSimulation(b.One("simulation"))
	if runtime := b.One("runtime"); runtime != nil {
		if n.Runtime = d.decodeRuntime(runtime, n); n.Runtime == nil || !runtime.Sure("root", "host", "kubeconfig", "context", "node_name") {
			b.Doubt("runtime")
		}
	}
	checkPool(b, n)
	switch {
	case n.Pool:
	case b.Lacks("cpu") && b.Sure("runtime", "pool") && (n.Runtime == nil || n.Runtime.Kind == Simulator):
		b.Reject("cpu", "Node has no CPU", `There is no machine to ask how much CPU this node has. Set it, as in cpu = "4", or connect the node with runtime "docker" {}.`)
	case b.Valid("cpu") && n.Reserved >= n.CPU:
		b.Reject("reserved", "All CPU is reserved", "Reserving %s of %s leaves nothing for workers. Reserve less; a bare number is in cores.", n.Reserved, n.CPU)
	}
	return n
}

func defaultNode(name string) Node { return Node{Name: name, Overcommit: 1, Speed: 1} }

func (d *decoder) decodeRuntime(b *schema.Block, n Node) *Runtime {
	kind, ok := schema.Kind(b, Cgroup, Docker, Kubernetes, Simulator)
	if !ok {
		return nil
	}
	r := &Runtime{Kind: kind}
	switch kind {
	case Cgroup:
		b.Decode(schema.Attr("root", &r.Root, schema.Parsed(parseCgroupRoot)))
	case Docker:
		d.decodeWithTLS(b, &r.TLS, schema.Attr("host", &r.Host, schema.Parsed(parseDockerHost)).Secret())
	case Kubernetes:
		d.decodeKubernetes(b, n, r)
	case Simulator:
		b.Decode(schema.Attr("seed", &r.Seed, schema.Whole))
	}
	return r
}

func parseDockerHost(text string) (string, error) {
	host, err := url.Parse(text)
	if err != nil || host.Host+host.Path == "" || !slices.Contains([]string{"unix", "tcp", "ssh", "npipe", "http", "https"}, host.Scheme) {
		return "", errors.New("expected an address such as unix:///var/run/docker.sock, tcp://gw:2376 or ssh://gw")
	}
	if _, has := host.User.Password(); has {
		return "", errors.New("the address is kept in the state, so it cannot hold a password; use an SSH key or TLS files")
	}
	return text, nil
}

// checkSimulatorIsAlone holds a configuration to one clock.
func (d *decoder) checkSimulatorIsAlone() {
	i := slices.IndexFunc(d.nodeNames.sorted, func(name string) bool { return d.nodes[name].runs(Simulator) })
	if i < 0 {
		return
	}
	simulated := d.nodes[d.nodeNames.sorted[i]]
	at := report.Place(simulated.block.Range)
	for _, n := range d.nodes {
		if n.Runtime != nil && !n.runs(Simulator) {
			n.block.Reject("runtime", "Real and simulated nodes are mixed",
				"The simulated node at %s keeps its own time, which a real one cannot follow. Put them in separate directories.", at)
		}
	}
}

// defaultToOnlyNode places a source or sink that names no node.
func (d *decoder) defaultToOnlyNode(b *schema.Block, name *string) {
	if !b.Lacks("node") || !d.nodeNames.complete {
		return
	}
	switch all := d.nodeNames.sorted; len(all) {
	case 0: // reported once, for the topology
	case 1:
		*name = all[0]
	default:
		b.Reject("node", "No node for this "+b.Type, "There are several nodes, so say which this is on, as in node = node.%s.", reference(all[0]))
	}
}
