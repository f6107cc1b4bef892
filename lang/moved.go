package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// Moved says that a topology or a worker has a new name, which its history, its
// pause and its limit to restore are to follow.
type Moved struct{ From, To Address }

// decodeMoved sorts workers before topologies.
func decodeMoved(blocks []*schema.Block, config *Config) (all []Moved) {
	for _, b := range blocks {
		var from, to hcl.Expression
		b.Decode(schema.Expr("from", &from).Required("topology.old"), schema.Expr("to", &to).Required("topology.new"))
		m := Moved{From: addressIn(b, "from", from), To: addressIn(b, "to", to)}
		switch {
		case m.From == Address{} || m.To == Address{}:
		case (m.From.Worker == "") != (m.To.Worker == ""):
			b.Reject("to", "Addresses of two kinds", "A topology can become only a topology, and a worker only a worker.")
		case config.Declares(m.From):
			b.Reject("from", "Moved but still declared", "%s is still in the configuration. Rename it there, or remove this block.", m.From)
		case !config.Declares(m.To) && !b.Log.Failed():
			b.Reject("to", "Moved to nothing", "%s is not in the configuration. Give the name that it has now, or remove this block.", m.To)
		case slices.ContainsFunc(all, func(other Moved) bool { return other.From == m.From || other.To == m.To }):
			b.Reject("from", "Ambiguous move", "Another moved block has the same from or to. Keep one of them.")
		default:
			all = append(all, m)
		}
	}
	slices.SortFunc(all, func(a, b Moved) int {
		return cmp.Or(strings.Compare(b.From.Worker, a.From.Worker), strings.Compare(a.From.Topology, b.From.Topology))
	})
	return all
}

// addressIn gives the zero Address for a mistake.
func addressIn(b *schema.Block, name string, expr hcl.Expression) Address {
	if expr == nil {
		return Address{}
	}
	traversal, _ := hcl.AbsTraversalForExpr(expr) // with none, the address is invalid
	address, err := ParseAddress(string(hclwrite.TokensForTraversal(traversal).Bytes()))
	if err != nil {
		b.Reject(name, "Invalid address", "Write it with no quotes around it, as in topology.etl or topology.etl.worker.parse.")
	}
	return address
}

// Declares reports whether the configuration has the topology or the worker.
func (c *Config) Declares(address Address) (declared bool) {
	if address.Worker == "" {
		_, declared = c.Topology(address.Topology)
	} else {
		_, declared = c.Worker(WorkerID(address))
	}
	return declared
}
