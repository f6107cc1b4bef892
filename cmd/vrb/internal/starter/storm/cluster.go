package storm

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
	"github.com/vrebalance/vrb/providers/prometheus"
)

// Cluster is a configuration of one node and several topologies.
type Cluster struct {
	draft.Draft // the node, and the workers and warnings of all

	topologies []*draft.Draft
	latency    []prometheus.Family
	unmeasured bool
}

// Latency is the series that was picked, unless some topology lacks it.
func (c *Cluster) Latency() []prometheus.Family {
	if c.unmeasured {
		return nil
	}
	return c.latency
}

// Source gives the file's text: that of the first topology's draft, and the topology blocks of the others.
func (c *Cluster) Source() string {
	var file *hclwrite.File
	var taken []string
	for _, d := range c.topologies {
		d.Node, d.Warnings = c.Node, c.Warnings
		own, _ := hclwrite.ParseConfig([]byte(d.Source()), "", hcl.InitialPos) // a draft is valid
		blocks := own.Body().Blocks()
		topology := blocks[len(blocks)-1]
		name := topology.Labels()[0]
		for n := 2; slices.Contains(taken, name); n++ { // "a b" and "a-b" have become the same
			name = fmt.Sprint(topology.Labels()[0], "-", n)
		}
		topology.SetLabels([]string{name})
		if taken = append(taken, name); file == nil {
			file = own
			continue
		}
		file.Body().AppendNewline()
		file.Body().AppendBlock(topology)
	}
	return string(file.Bytes())
}
