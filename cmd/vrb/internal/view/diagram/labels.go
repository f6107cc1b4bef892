package diagram

import (
	"fmt"
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

func nodeLabel(name string, node lang.Node) []string {
	switch {
	case name == nowhere:
		return []string{"no node yet"}
	case node.Drain:
		return []string{"node " + name + " (draining)"}
	default:
		return []string{"node " + name}
	}
}

// limits gives no line where there is no limit to tell of.
func limits(c plan.Change) []string {
	switch before, after := c.Before.CPU, c.After.CPU; {
	case before != after:
		return []string{before.String() + " → " + after.String()}
	case after != record.NoLimit:
		return []string{after.String()}
	default:
		return nil
	}
}

func moveLabel(m plan.Move) []string {
	if m.Failover {
		return []string{"failover"}
	}
	return []string{string(m.Migration), fmt.Sprintf("down %.1fs", m.Downtime)}
}

// joinLabel makes one text of a label's lines, each escaped for a format.
func joinLabel(lines []string, escape func(string) string, lineBreak string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escape(terminal.Visible(line))
	}
	return strings.Join(escaped, lineBreak)
}
