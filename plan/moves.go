package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/plan/internal/qos"
	"github.com/vrebalance/vrb/state/record"
)

// outcome is the layout that the plan goes to, beside the one that it leaves.
type outcome struct {
	*layout
	before *qos.Assessment // nil while a worker has no node
	after  qos.Assessment
	moved  int
}

// conclude gives each worker that moves its move and its reason, and scores the whole.
func conclude(before, after *layout) *outcome {
	m, placement := after.fromHomes(), after.model.Homes()
	o := &outcome{layout: after, before: before.assess(), after: m.Assess(placement)}
	for _, w := range o.workers {
		if w.moves() {
			o.moved++
		}
	}
	for i, w := range o.workers {
		switch {
		case w.home == "":
			w.relocation = o.placedReason(w)
		case w.moves():
			w.move = &Move{Migration: w.Move.Migration, Downtime: Seconds(m.Downtime(i, placement[i])), Failover: o.lost(w)}
			w.move.Stateless = o.snapshot.Live[w.ID].Stateless
			w.relocation = o.moveReason(w)
		}
	}
	return o
}

func (w *worker) moves() bool { return w.home != "" && w.Node != w.home }

func (o *outcome) qos() *QoSChange {
	if !slices.ContainsFunc(o.config.Topologies, hasGraph) {
		return nil
	}
	if o.partial {
		return &QoSChange{}
	}
	return &QoSChange{Before: qosOf(o.before), After: qosOf(&o.after)}
}

func qosOf(a *qos.Assessment) *QoS {
	if a == nil || a.Unlinked > 0 {
		return nil
	}
	return &QoS{
		ResponseTime: inMilliseconds(a.ResponseTime),
		WANTraffic:   BytesPerSecond(a.WANTraffic),
		MonthlyCost:  a.Money,
		Downtime:     Seconds(a.Downtime),
		Score:        a.Score,
	}
}

func inMilliseconds(seconds float64) record.Milliseconds { return record.Milliseconds(1000 * seconds) }

func (o *outcome) placedReason(w *worker) Reason {
	if w.connected {
		return Reason{Placed, fmt.Sprintf("is not running; start it on node %s", w.Node)}
	}
	return Reason{Placed, fmt.Sprintf("has no node yet, and is placed on node %s", w.Node)}
}

// moveReason says why a worker leaves, what that buys and what it costs.
func (o *outcome) moveReason(w *worker) Reason {
	why, forced := o.eviction(w)
	if !forced {
		why = o.motive(w)
	}
	parts := []string{why.Message}
	if effects := o.effects(w.ID.Topology); effects != "" {
		parts = append(parts, effects)
	}
	down := "it is down for about " + milliseconds(inMilliseconds(float64(w.move.Downtime)))
	if w.move.Failover {
		down = "it starts again without its state"
	}
	parts = append(parts, down)
	if factor := o.speed(w.Node) / o.speed(w.home); factor != 1 && w.CPU == 0 {
		parts = append(parts, fmt.Sprintf("node %s has %s times the speed", w.Node, count(factor)))
	}
	return Reason{why.Code, strings.Join(parts, "; ")}
}

// motive is why a worker moves that would be allowed to stay.
func (o *outcome) motive(w *worker) Reason {
	before, home := o.before, o.indexOf(w.home)
	if before == nil {
		return Reason{BetterQoS, "fits better with the workers that are being placed"}
	}
	flow, node := o.flowOf(w.ID.Topology), o.model.Nodes[home]
	switch load := before.Nodes[home]; {
	case load.OverCPU:
		return Reason{NodeFull, cpuOverload(node, load)}
	case load.OverMemory:
		return Reason{Misplaced, memoryOverload(node, load)}
	case before.Unlinked > o.after.Unlinked:
		return Reason{Misplaced, o.gap(before.Gaps[0])}
	case flow >= 0 && before.Flows[flow].Late && o.after.Flows[flow].Slowest < before.Flows[flow].Slowest:
		return Reason{Misplaced, "where it is, " + lateness(o.model.Flows[flow], before.Flows[flow])}
	}
	for i, way := range before.Ways {
		if way.Over && o.after.Ways[i].Utilisation < way.Utilisation {
			return Reason{Misplaced, wayOverload(way)}
		}
	}
	if o.after.Score < before.Score {
		return Reason{BetterQoS, fmt.Sprintf("the score falls from %.3g to %.3g", before.Score, o.after.Score)}
	}
	return Reason{BetterQoS, "follows or makes room for the workers that must move"}
}

// flowOf is the index of a topology among the model's flows, or -1.
func (l *layout) flowOf(topology string) int {
	return slices.IndexFunc(l.model.Flows, func(f qos.Flow) bool { return f.Name == topology })
}

// effects are what the plan's moves change for one topology. Moves pay only
// together, so none is credited with a part of its own.
func (o *outcome) effects(topology string) string {
	flow := o.flowOf(topology)
	if flow < 0 || qosOf(o.before) == nil {
		return ""
	}
	var changes []string
	note := func(metric, from, to string) {
		if from != to {
			changes = append(changes, fmt.Sprintf("%s from %s to %s", metric, from, to))
		}
	}
	before, after := o.before.Flows[flow], o.after.Flows[flow]
	note("response time", milliseconds(inMilliseconds(before.ResponseTime)), milliseconds(inMilliseconds(after.ResponseTime)))
	note("WAN traffic", size(before.WANTraffic)+"/s", size(after.WANTraffic)+"/s")
	note("the monthly cost", "$"+count(float64(o.before.Money)), "$"+count(float64(o.after.Money)))
	switch {
	case len(changes) == 0:
		return ""
	case o.moved == 1:
		return "the move takes " + strings.Join(changes, ", ")
	default:
		return fmt.Sprintf("the %d moves together take %s", o.moved, strings.Join(changes, ", "))
	}
}
