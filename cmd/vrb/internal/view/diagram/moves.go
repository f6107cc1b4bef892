package diagram

import (
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
)

// Moves draws only the workers that move, between their nodes. It needs no
// configuration, and so shows no stream or site.
func Moves(changes []plan.ResourceChange) Diagram {
	// With one topology, no name says which it is in.
	b := builder{config: &lang.Config{Topologies: make([]lang.Topology, 1)}, onNode: map[string][]Box{}}
	for _, c := range changes {
		if c.Move != nil {
			label := append([]string{c.Worker}, limits(c.Change)...)
			b.move(c, b.put(c.Change.After.Node.Value, Box{Kind: Worker, Label: label, Moves: true}))
		}
	}
	return Diagram{Boxes: b.enclose(), Arrows: b.arrows}
}
