package faultsim

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// node stands between vrb and a simulated node.
type node struct {
	*process
	name string
	real providers.Mover
}

var _ providers.Mover = node{}

// effect is a call that alters a node.
type effect struct {
	kind      record.StepKind // as the journal names it
	node      string
	container string
	limit     record.Limit // that it sets or creates with
}

// housekeeping touches only copies that never run, and is not journalled.
const housekeeping record.StepKind = "housekeeping"

// setPatience outlasts a call to set a limit, and the reading back.
const setPatience = 45 * time.Second

// longestHang is when a connection that hangs is reset, if vrb waits that long.
const longestHang = 90 * time.Second

// reach fails, at once or after a wait, if a call does not get through.
func (n node) reach(ctx context.Context, call string) (err error) {
	var hang time.Duration
	n.locked(func() {
		n.catchUp()
		if n.isDead() {
			err = errKilled
		} else if s, hangs := n.suffers(nodeHangs, n.name); hangs {
			err, hang = errInjected, s.until-n.age()
		} else if _, refuses := n.suffers(nodeRefuses, n.name); refuses {
			err = errInjected
		}
	})
	if hang > 0 {
		return cmp.Or(n.wait(ctx, hang, n.name+call), err)
	}
	return cmp.Or(ctx.Err(), err)
}

// ask makes a call that alters nothing.
func ask[T any](ctx context.Context, n node, call string, read func() (T, error)) (answer T, err error) {
	if err := n.reach(ctx, call); err != nil {
		return answer, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.storm.spells) > 0 && scatter(n.age(), n.name+call) < 0.3 {
		if _, flaky := n.suffers(nodeFlaky, n.name); flaky {
			return answer, errInjected
		}
	}
	return read()
}

// alter makes a call that has an effect, unless a fault comes first.
func (n node) alter(ctx context.Context, e effect, do func() error) error {
	const latency = 20 * time.Millisecond
	if err := n.wait(ctx, latency, n.name+e.container); err != nil {
		return err
	}
	e.node = n.name
	var f fault
	n.locked(func() { f = n.befall(e) })
	err := n.reach(ctx, string(e.kind))
	switch {
	case err != nil:
	case f == callFails || f == callHangs:
		err = errInjected
	default:
		var took time.Duration
		n.locked(func() {
			err = n.judge(e, do)
			if took = n.world.Now().Sub(n.epoch) - n.age(); f == killedAfterCall {
				n.kill()
			}
		})
		time.Sleep(took) // copying state passes simulated time
	}
	switch f {
	case callHangs, replyHangs:
		return errors.Join(errInjected, n.wait(ctx, longestHang, n.name))
	case replyLost:
		return errInjected
	default:
		return err
	}
}

// befall draws the fate of a call, and does what comes before the call.
func (n node) befall(e effect) fault {
	if n.isDead() {
		return ""
	}
	risk, among := n.storm.callRisk, callFaults
	sets := e.kind == record.SetLimit || e.kind == record.SetWeight
	if n.altered = true; !sets && e.kind != housekeeping {
		n.moving, risk, among = true, 0.15, slices.Concat(callFaults, moveFaults, moveFaults)
	}
	f := n.fate(risk, among...)
	if f != "" && sets {
		n.truth.excused[n.name] = n.age() + setPatience
	}
	switch d := n.stepDice; f {
	case killedBeforeCall:
		n.kill()
	case partitionInMove:
		n.afflict(d, oneOf(d, nodeRefuses, nodeHangs), oneOf(d, n.name, oneOf(d, n.config.Nodes...).Name))
	case crashInMove:
		n.crash(d, oneOf(d, n.name, oneOf(d, n.config.Nodes...).Name))
	default:
	}
	return f
}

func (n node) Read(ctx context.Context, targets []lang.Target) ([]providers.Reading, error) {
	return ask(ctx, n, "read", func() ([]providers.Reading, error) {
		readings := make([]providers.Reading, len(targets))
		for i, target := range targets {
			replicas, err := n.real.Read(ctx, containerTargets(containersOf(target)...))
			if err != nil {
				return nil, err
			}
			readings[i] = n.show(containersOf(target)[0], replicas)
		}
		return readings, nil
	})
}

// show gives what vrb sees of a worker's replicas.
func (n node) show(worker string, replicas []providers.Reading) providers.Reading {
	reading := replicas[0]
	for _, replica := range replicas[1:] {
		reading.Instances = append(reading.Instances, replica.Instances...)
	}
	if reading.Err != nil {
		return reading
	}
	if _, unreadable := n.suffers(workerUnreadable, worker); unreadable {
		n.sight.hidden[worker] = true
		return providers.Reading{Err: errInjected}
	}
	if _, vanished := n.suffers(countersVanish, n.name); vanished {
		for i := range reading.Instances {
			reading.Instances[i].Counters = record.Maybe[providers.Counters]{}
		}
	}
	n.sight.shown[worker], n.sight.hidden[worker] = n.age(), false
	return reading
}

func containerTargets(names ...string) []lang.Target {
	targets := make([]lang.Target, len(names))
	for i, name := range names {
		targets[i] = lang.Target{Kind: lang.Container, Name: name}
	}
	return targets
}

func (n node) Host(ctx context.Context) (record.Host, error) {
	return ask(ctx, n, "host", func() (record.Host, error) { return n.real.Host(ctx) })
}

func (n node) Assess(ctx context.Context, m providers.Move) (providers.Portability, error) {
	return ask(ctx, n, "assess "+m.Target.Name, func() (providers.Portability, error) { return n.real.Assess(ctx, m) })
}

func (n node) Blueprint(ctx context.Context, m providers.Move) (providers.Blueprint, error) {
	return ask(ctx, n, "blueprint", func() (providers.Blueprint, error) {
		n.leaving = append(n.leaving, m.Target.Name)
		return n.real.Blueprint(ctx, m)
	})
}

func (n node) Standby(ctx context.Context, m providers.Move) (providers.Blueprint, error) {
	return ask(ctx, n, "standby", func() (providers.Blueprint, error) { return n.real.Standby(ctx, m) })
}

func (n node) Ready(ctx context.Context, m providers.Move) (bool, error) {
	return ask(ctx, n, "ready", func() (bool, error) { return n.real.Ready(ctx, m) })
}

func (n node) SetLimit(ctx context.Context, in record.Instance, limit record.Limit) error {
	return n.alter(ctx, effect{kind: record.SetLimit, container: in.Name, limit: limit}, func() error { return n.real.SetLimit(ctx, in, limit) })
}

func (n node) SetWeight(ctx context.Context, in record.Instance, to record.Weighting) error {
	return n.alter(ctx, effect{kind: record.SetWeight, container: in.Name}, func() error { return n.real.(providers.Weigher).SetWeight(ctx, in, to) })
}

func (n node) Create(ctx context.Context, m providers.Move, b providers.Blueprint, limit record.Limit) error {
	return n.alter(ctx, effect{kind: "create", container: m.Target.Name, limit: limit}, func() error { return n.real.Create(ctx, m, b, limit) })
}

func (n node) CopyState(ctx context.Context, m providers.Move, b providers.Blueprint) error {
	return n.step(ctx, "copy", m, func(ctx context.Context, m providers.Move) error { return n.real.CopyState(ctx, m, b) })
}

func (n node) KeepStandby(ctx context.Context, m providers.Move, b providers.Blueprint) error {
	return n.step(ctx, housekeeping, m, func(ctx context.Context, m providers.Move) error { return n.real.KeepStandby(ctx, m, b) })
}

func (n node) step(ctx context.Context, kind record.StepKind, m providers.Move, call func(context.Context, providers.Move) error) error {
	return n.alter(ctx, effect{kind: kind, container: m.Target.Name}, func() error { return call(ctx, m) })
}

func (n node) Stop(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "stop", m, n.real.Stop)
}

func (n node) Resume(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "resume", m, n.real.Resume)
}

func (n node) Retire(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "retire", m, n.real.Retire)
}

func (n node) Start(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "start", m, n.real.Start)
}

func (n node) Commit(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "commit", m, n.real.Commit)
}

func (n node) Discard(ctx context.Context, m providers.Move) error {
	return n.step(ctx, "discard", m, n.real.Discard)
}

func (n node) Sweep(ctx context.Context, m providers.Move) error {
	return n.step(ctx, housekeeping, m, n.real.Sweep)
}

func (node) Close() error { return nil }
