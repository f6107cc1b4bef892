package view

import (
	"slices"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
)

// holds says why workers stay as they are, unless they are simply settled or a
// warning says it. A reason that a whole topology shares is given once.
func holds(out *terminal.Stream, p plan.Plan) {
	warned := heldByWarning(p)
	for _, workers := range byTopology(p.Changes) {
		first := workers[0]
		topology := lang.Address{Topology: first.Topology}.String()
		isNews := func(c plan.ResourceChange) bool {
			return isHeld(c) && (c.Drift != nil || !isUnread(c) || !warned[topology])
		}
		differs := func(c plan.ResourceChange) bool { return !isNews(c) || c.Reason != first.Reason || c.Drift != nil }
		if !slices.ContainsFunc(workers, differs) {
			hold(out, topology, holdsItsLimits, first)
			continue
		}
		for _, c := range workers {
			if isNews(c) {
				hold(out, c.Address, " holds its limit", c)
			}
		}
	}
}

func isHeld(c plan.ResourceChange) bool {
	return c.Action() == plan.NoOp && (c.Reason.Code != plan.Settled || c.Drift != nil)
}

func hold(out *terminal.Stream, address, verb string, c plan.ResourceChange) {
	out.Line(terminal.Bold.Text("  # "+address), plain(verb))
	comment(out, c.Reason.Message)
	if c.Drift != nil {
		comment(out, drift(c))
	}
	out.Line()
}
