// Package draft turns what an importer found into a first configuration.
//
// The result is formatted, each guess in it is marked, and a name from outside
// stays text whatever it holds. Nothing here does I/O.
package draft

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/vrebalance/vrb/lang"
)

// Draft is a configuration of one node and, as a rule, one topology.
type Draft struct {
	Node     Node
	Topology string
	Comments []string // on the topology
	Workers  []Worker
	LeftOut  []Worker // are written as comments
	// Bystanders are written as comments too, since they do not read from the broker.
	Bystanders []Worker
	Graph      []Vertex // has no cycle, and no source that nothing reads
	Warnings   []string // are in the file too

	// Broker measures the topology, unless [Draft.SetMetrics] is called. Candidates might, and are written as comments.
	Broker     *Broker
	Candidates []Broker
	// Others are further topologies on the same node.
	Others []*Draft

	variables    []block
	metrics, slo []Attribute
}

// Node is where all the workers run.
type Node struct {
	Name       string
	Comments   []string
	Attributes []Attribute
	Runtime    lang.RuntimeKind // empty if it is unconnected
}

// Worker is something to size. Its name need be neither valid nor unique.
type Worker struct {
	Name       string
	Comments   []string
	Attributes []Attribute
}

// Warnf notes something that the user must know of.
func (d *Draft) Warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Source gives the file's text.
func (d *Draft) Source() string {
	head := block{comments: []string{"Written by vrb init. Check each line that is marked as a guess."}}
	for _, warning := range d.Warnings {
		head.comments = append(head.comments, "Note: "+warning)
	}
	file := hclwrite.NewEmptyFile()
	blocks, taken := slices.Concat([]block{head}, d.variables, []block{d.Node.block()}), names{}
	for _, t := range d.Topologies() {
		blocks = append(blocks, t.topology(taken.give(t.Topology)))
	}
	appendBlocks(file.Body(), blocks)
	return string(hclwrite.Format(file.Bytes()))
}

func (n Node) block() block {
	b := block{comments: n.Comments, kind: "node", label: n.Name, attributes: n.Attributes}
	if n.Runtime != "" {
		b.blocks = []block{{kind: "runtime", label: string(n.Runtime)}}
	}
	return b
}

// GuessedSLO is the latency that a draft asks for.
const GuessedSLO = 200 * time.Millisecond

func (d *Draft) topology(label string) block {
	slo := GuessedSLO
	if d.Broker != nil {
		slo = d.Broker.SLO
	}
	latency := Text("latency", slo.String()).Guessed("the latency to stay within; every limit follows from it")
	blocks := []block{{kind: "slo", attributes: slices.Concat([]Attribute{latency}, d.slo)}}
	blocks = append(blocks, d.metricsBlocks()...)
	taken, workers := names{}, map[string]string{}
	for _, w := range d.Workers {
		workers[w.Name] = taken.give(w.Name)
		blocks = append(blocks, block{comments: w.Comments, kind: "worker", label: workers[w.Name], attributes: w.Attributes})
	}
	for _, w := range d.LeftOut {
		blocks = append(blocks, block{kind: "worker", label: taken.give(w.Name), attributes: w.Attributes}.
			commentedOut("It looks like a database, a broker or monitoring, which others may depend on. To size it too:"))
	}
	for _, w := range d.Bystanders {
		blocks = append(blocks, block{kind: "worker", label: taken.give(w.Name), attributes: w.Attributes}.
			commentedOut("It is not known to read what a metrics block measures. If this latency depends on it:"))
	}
	blocks = append(blocks, graphBlocks(d.Graph, workers)...)
	return block{comments: d.Comments, kind: "topology", label: label, blocks: blocks}
}
