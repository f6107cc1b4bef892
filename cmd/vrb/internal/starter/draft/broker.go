package draft

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// Broker is a block that stands for a topology's metrics.
type Broker struct {
	Kind       string // the block's type
	Attributes []Attribute
	SLO        time.Duration // a guess that it can vouch for
}

// Texts is an attribute that holds a list of strings, of which there must be some.
func Texts(name string, values ...string) Attribute {
	list := make([]cty.Value, len(values))
	for i, value := range values {
		list[i] = cty.StringVal(value)
	}
	return constant(name, cty.ListVal(list))
}

func (b Broker) metrics() block {
	return block{kind: "metrics", blocks: []block{{kind: b.Kind, attributes: b.Attributes}}}
}

// metricsBlocks are comments where nothing is known to measure the topology.
func (d *Draft) metricsBlocks() []block {
	blocks := []block{metricsToFillIn}
	switch {
	case d.metrics != nil:
		blocks[0] = block{kind: "metrics", attributes: d.metrics}
	case d.Broker != nil:
		blocks[0] = d.Broker.metrics()
	}
	for _, b := range d.Candidates {
		blocks = append(blocks, b.metrics().commentedOut("For the workers that read from this, with an SLO of about "+b.SLO.String()+":"))
	}
	return blocks
}

// Topologies are the draft's own, and the others.
func (d *Draft) Topologies() []*Draft { return slices.Concat([]*Draft{d}, d.Others) }
