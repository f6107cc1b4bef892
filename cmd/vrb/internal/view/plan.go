package view

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vrebalance/vrb/cmd/vrb/internal/terminal"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// Plan writes the diff, the placement's metrics, each topology's outlook, warnings and the summary.
func Plan(out *terminal.Stream, p plan.Plan) {
	for _, change := range p.Changes {
		if change.Action() != plan.NoOp {
			diff(out, change)
			out.Line()
		}
	}
	holds(out, p)
	qos(out, p)
	outlooks(out, p)
	PlanWarnings(out, p)
	if len(p.Warnings) > 0 {
		out.Line()
	}
	out.Line(summary(p))
}

func summary(p plan.Plan) (verdict, detail terminal.Span) {
	if !p.HasChanges() {
		return noChanges(p)
	}
	counts := map[plan.Action]int{}
	for _, change := range p.Changes {
		counts[change.Action()]++
	}
	return terminal.Bold.Text("Plan:"), terminal.Plain.Textf(" %d to add, %d to change, %d to destroy.",
		counts[plan.Create], counts[plan.Update], counts[plan.Delete])
}

// noChanges does not pass off workers that could not be read as being right.
func noChanges(p plan.Plan) (verdict, detail terminal.Span) {
	if slices.ContainsFunc(p.Changes, isUnread) {
		return terminal.BoldYellow.Text("No changes."), terminal.Bold.Text(" Some workers could not be sized, for the reasons given.")
	}
	return terminal.BoldGreen.Text("No changes."), terminal.Bold.Text(" Your infrastructure matches the configuration.")
}

func isUnread(c plan.ResourceChange) bool {
	return c.Reason.Code == plan.Unreachable || c.Reason.Code == plan.MissingMetrics
}

func symbol(action plan.Action) terminal.Span {
	switch action {
	case plan.Create:
		return terminal.Green.Text("+")
	case plan.Delete:
		return terminal.Red.Text("-")
	case plan.Update:
		return terminal.Yellow.Text("~")
	default:
		return plain(" ")
	}
}

func diff(out *terminal.Stream, c plan.ResourceChange) {
	out.Line(terminal.Bold.Text("  # "+c.Address), plain(" will be "+fate(c)))
	if c.Reason.Message != "" {
		comment(out, c.Reason.Message)
	}
	if c.Drift != nil {
		comment(out, drift(c))
	}
	out.Line(plain("  "), symbol(c.Action()), terminal.Plain.Textf(" worker %q {", c.Worker))
	before, after := c.Change.Before, c.Change.After
	if after.Node.Known && before.Node != after.Node {
		attribute(out, "node", nodeValue(before.Node), nodeValue(after.Node), moveNote(c.Move))
	}
	attribute(out, "cpu", limitValue(before.CPU), limitValue(after.CPU), replicaNote(c.Replicas))
	if before.Request != after.Request {
		attribute(out, "request", strconv.Quote(before.Request.Value.String()), strconv.Quote(after.Request.Value.String()), "")
	}
	out.Linef("    }")
}

func fate(c plan.ResourceChange) string {
	before, after := c.Change.Before, c.Change.After
	resized := before.CPU != after.CPU
	if c.Action() == plan.Delete && resized {
		return "released, with its first limit restored"
	}
	var verbs []string
	add := func(applies bool, verb string) {
		if applies {
			verbs = append(verbs, verb)
		}
	}
	add(c.Action() == plan.Delete, "released")
	add(c.Action() == plan.Create, "adopted")
	add(c.Move != nil, "moved")
	add(!before.Node.Known && after.Node.Known, "placed")
	add(resized || verbs == nil, "resized")
	return list(verbs)
}

func moveNote(m *plan.Move) string {
	switch {
	case m == nil:
		return ""
	case m.Failover:
		return " # failover: it starts without its state"
	case m.Migration == lang.ParallelTrack:
		return fmt.Sprintf(" # %s, down for about %s; events may be handled twice", m.Migration, seconds(m.Downtime))
	default:
		return fmt.Sprintf(" # %s, down for about %s", m.Migration, seconds(m.Downtime))
	}
}

func comment(out *terminal.Stream, text string) {
	out.Wrapped(plain("  # "), "  # ", plain("("+text+")"))
}

func drift(c plan.ResourceChange) string {
	return fmt.Sprintf("changed outside vrb, from %s to %s", c.Drift.Recorded, c.Change.Before.CPU)
}

func attribute(out *terminal.Stream, name, before, after, note string) {
	if before == after {
		out.Line(terminal.Plain.Textf("        %s = %s", name, before), terminal.Faint.Text(note))
		return
	}
	out.Line(plain("      "), symbol(plan.Update), terminal.Plain.Textf(" %s = %s ", name, before),
		terminal.Yellow.Text("->"), plain(" "+after), terminal.Faint.Text(note))
}

func limitValue(limit record.Limit) string {
	if limit == record.NoLimit {
		return limit.String()
	}
	return strconv.Quote(limit.String())
}

func nodeValue(node record.Maybe[string]) string {
	if !node.Known {
		return "none"
	}
	return strconv.Quote(node.Value)
}

func replicaNote(replicas int) string {
	if replicas < 2 {
		return ""
	}
	return fmt.Sprintf(" # each of %d replicas", replicas)
}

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

// byTopology splits a plan's changes, which are sorted, into one run for each topology.
func byTopology(changes []plan.ResourceChange) [][]plan.ResourceChange {
	var runs [][]plan.ResourceChange
	start := 0
	for end := 1; end <= len(changes); end++ {
		if end == len(changes) || changes[end].Topology != changes[start].Topology {
			runs, start = append(runs, changes[start:end]), end
		}
	}
	return runs
}
