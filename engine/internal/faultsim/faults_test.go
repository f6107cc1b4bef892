package faultsim

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// fault is a kind of thing that goes wrong.
type fault string

// These befall one step: a write to the state, or a call that alters a node.
const (
	killedBeforeWrite fault = "killed before a write"
	killedAfterWrite  fault = "killed after a write"
	writeFails        fault = "a write fails"
	killedBeforeCall  fault = "killed before a call"
	killedAfterCall   fault = "killed after a call"
	callFails         fault = "a call fails"
	callHangs         fault = "a call hangs"
	replyLost         fault = "a call succeeds, and its reply is an error"
	replyHangs        fault = "a call succeeds, and its reply hangs"
	partitionInMove   fault = "a partition begins in a move"
	crashInMove       fault = "a node dies in a move"
)

// These last for a while, and count each time that vrb meets them.
const (
	diskFull         fault = "the disk is full"
	nodeRefuses      fault = "a node refuses calls"
	nodeHangs        fault = "a node hangs"
	nodeFlaky        fault = "a node fails some reads"
	workerUnreadable fault = "a worker cannot be read"
	countersVanish   fault = "CPU counters vanish"
	metricsVanish    fault = "metrics vanish"
	metricsHang      fault = "metrics hang"
	metricsAbsurd    fault = "metrics are NaN, infinite or negative"
	metricsFreeze    fault = "metrics freeze"
	metricsLie       fault = "metrics lie"
)

// These happen at any moment.
const (
	killedAnyTime  fault = "killed at any moment"
	terminated     fault = "stopped by a signal"
	nodeDies       fault = "a node dies"
	workerRestarts fault = "a worker restarts"
	limitEdited    fault = "a limit is edited"
	clockForward   fault = "the clock jumps forward"
	clockBack      fault = "the clock jumps back"
)

var (
	writeFaults  = []fault{killedBeforeWrite, killedAfterWrite, writeFails}
	callFaults   = []fault{killedBeforeCall, killedAfterCall, callFails, callHangs, replyLost, replyHangs}
	moveFaults   = []fault{partitionInMove, crashInMove}
	nodeFaults   = []fault{nodeRefuses, nodeHangs, nodeFlaky, countersVanish}
	metricFaults = []fault{metricsVanish, metricsHang, metricsAbsurd, metricsFreeze, metricsLie}
	timedFaults  = slices.Concat(nodeFaults, metricFaults, []fault{
		diskFull, workerUnreadable, killedAnyTime, terminated, nodeDies, workerRestarts, limitEdited, clockForward, clockBack,
	})
	allFaults = slices.Concat(writeFaults, callFaults, moveFaults, timedFaults)
)

// storm is the faults of one trial.
type storm struct {
	enabled   []fault
	gap       time.Duration // the mean between timed faults
	drainRisk float64       // the chance that another node is drained along with a timed fault
	// writeRisk and callRisk are the chances of a fault at one step.
	writeRisk, callRisk float64
	ends                time.Duration // as an age of the trial
	spells              map[afflicted]spell
}

// afflicted is a fault, and the node, topology or container that has it.
type afflicted struct {
	fault   fault
	subject string
}

type spell struct {
	until   time.Duration
	variant int // picks among the ways in which the fault can show
}

// drawStorm leaves about half the faults out, so that each of the rest comes often.
func drawStorm(d dice, p plant) storm {
	s := storm{
		enabled:   slices.DeleteFunc(slices.Clone(allFaults), func(fault) bool { return d.chance(0.5) }),
		gap:       between(d, p.Interval*3/4, 2*p.Interval),
		drainRisk: 0.2, writeRisk: oneOf(d, 0.005, 0.02), callRisk: oneOf(d, 0.03, 0.12),
		ends: stormIntervals * p.Interval,
	}
	if p.Restless {
		s.gap, s.drainRisk, s.writeRisk = 2*p.Interval, 0.9, 0.005
	}
	return s
}

func (t *trial) stormy() bool { return t.age() < t.storm.ends }

// draw picks one of some faults, or "" if none of them is enabled.
func (t *trial) draw(d dice, among ...fault) fault {
	among = slices.DeleteFunc(slices.Clone(among), func(f fault) bool { return !slices.Contains(t.storm.enabled, f) })
	if len(among) == 0 || !t.stormy() {
		return ""
	}
	return oneOf(d, among...)
}

// fate draws what befalls a step.
func (p *process) fate(risk float64, among ...fault) fault {
	if !p.stepDice.chance(risk) {
		return ""
	}
	f := p.draw(p.stepDice, among...)
	if f != "" {
		p.fire(f, "")
	}
	return f
}

func (t *trial) fire(f fault, subject any) {
	t.tally[string(f)]++
	t.tracef("FAULT %s %v", f, subject)
}

// suffers reports whether a fault is upon a subject now, and counts it if so.
func (t *trial) suffers(f fault, subject string) (spell, bool) {
	s := t.storm.spells[afflicted{f, subject}]
	if t.age() >= s.until {
		return s, false
	}
	t.tally[string(f)]++
	return s, true
}

func (t *trial) drawLength(d dice) time.Duration {
	return min(between(d, time.Second, 5*t.config.Quotas.Interval), t.storm.ends-t.age())
}

func (t *trial) afflict(d dice, f fault, subject string) {
	s := spell{until: t.age() + t.drawLength(d), variant: d.IntN(60)}
	s.until = max(s.until, t.storm.spells[afflicted{f, subject}].until) // a call may already be waiting for that
	t.storm.spells[afflicted{f, subject}] = s
	t.tracef("FAULT %s %s until %s, variant %d", f, subject, s.until.Round(time.Millisecond), s.variant)
}

// crash takes a node down for a while, with all that runs on it.
func (t *trial) crash(d dice, node string) {
	t.look()
	outage := lang.Outage{At: t.world.Now().Sub(t.epoch), Length: t.drawLength(d)}
	t.simulated = editNode(t.simulated, node, func(n *lang.Node) { n.Simulation = &lang.NodeSimulation{Outages: []lang.Outage{outage}} })
	t.check(t.world.Reconfigure(t.simulated))
	t.tracef("node %s is down for %s", node, outage.Length.Round(time.Millisecond))
}

// rage brings on the timed faults, and the drains that make workers move.
func (t *trial) rage(ctx context.Context, d dice) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(d.ExpFloat64() * float64(t.storm.gap))):
		}
		t.mu.Lock()
		if len(t.config.Nodes) > 1 && t.stormy() && d.chance(t.storm.drainRisk) {
			t.drain(d)
		}
		t.strike(d, t.draw(d, timedFaults...))
		t.mu.Unlock()
	}
}

// drain marks one node, and no other.
func (t *trial) drain(d dice) {
	drained := oneOf(d, t.config.Nodes...).Name
	for _, node := range t.config.Nodes {
		t.config = editNode(t.config, node.Name, func(n *lang.Node) { n.Drain = n.Name == drained })
	}
	t.tracef("node %s is marked drain", drained)
}

func (t *trial) strike(d dice, f fault) {
	node, topology := oneOf(d, t.config.Nodes...).Name, oneOf(d, t.simulated.Topologies...)
	worker := oneOf(d, topology.Workers...).ID
	switch {
	case slices.Contains(nodeFaults, f):
		t.afflict(d, f, node)
	case slices.Contains(metricFaults, f):
		t.afflict(d, f, topology.Name)
	case f == diskFull:
		t.afflict(d, f, "")
	case f == workerUnreadable:
		t.afflict(d, f, worker.Worker)
	case f == killedAnyTime && t.process != nil:
		t.fire(f, "")
		t.process.kill()
	case f == terminated && t.process != nil:
		t.fire(f, "")
		t.process.signal()
	case f == nodeDies:
		t.fire(f, node)
		t.crash(d, node)
	case f == workerRestarts:
		t.fire(f, worker.Worker)
		t.catchUp()
		t.check(t.world.Restart(worker))
	case f == limitEdited:
		t.edit(worker.Worker, oneOf(d, record.NoLimit, 20, between[record.Limit](d, 50, 400), between[record.Limit](d, 400, 2000)))
	case f == clockForward, f == clockBack:
		t.jump(f, oneOf(d, 5*time.Second, t.config.Quotas.Interval, 5*time.Minute, time.Hour, 48*time.Hour))
	}
}

func (t *trial) jump(f fault, by time.Duration) {
	if t.fire(f, by); f == clockBack {
		by = -by
	}
	t.offset += by
}

// edit sets a limit behind vrb's back.
func (t *trial) edit(name string, limit record.Limit) {
	for _, c := range t.look() {
		if c.Name == name && t.world.Runtime(c.node).SetLimit(context.Background(), c.Instance, limit) == nil {
			t.fire(limitEdited, name+" "+limit.String())
			t.noteEdit(c, limit)
		}
	}
}
