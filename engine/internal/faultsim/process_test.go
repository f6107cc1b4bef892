package faultsim

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
)

var (
	errKilled   = errors.New("the process is dead")
	errInjected = errors.New("injected fault")
)

// process is one run of vrb. Once killed it unwinds, but none of its writes or
// calls has any effect.
type process struct {
	*trial
	command  string
	started  time.Time // on its wall clock
	signal   context.CancelFunc
	dead     chan struct{}
	stopping func() bool
	guarding bool // it is a watch that has made a pass
	// raised are the raises that it has yet to journal.
	raised          []earlyRaise
	lastFailedWrite time.Duration // as an age of the trial

	moving       bool     // it has taken a step of a move in this turn
	altered      bool     // it has altered a node in this turn
	failedWrites int      // in this turn
	leaving      []string // the containers whose blueprint it has taken from their own node in this turn
	warnings     []string // of the plan that it applies
	sight        sight
}

// run starts a process and waits for its end.
func (t *trial) run(command string, do func(context.Context, *engine.Engine) error) error {
	ctx, signal := context.WithCancel(context.Background())
	defer signal()
	p := &process{trial: t, command: command, signal: signal, stopping: func() bool { return ctx.Err() != nil }, dead: make(chan struct{})}
	t.locked(func() {
		t.process, p.started, p.sight = p, t.wall(), newSight(t.age())
		t.tracef("vrb %s", command)
		p.beginTurn()
	})
	setup := engine.Setup{
		Planner: plan.Make, Clock: p, Store: t.store,
		OpenRuntime: func(name string, _ lang.Runtime) (providers.Runtime, error) {
			return node{p, name, t.world.Runtime(name).(providers.Mover)}, nil
		},
		OpenMeter: func(topology lang.Topology) (providers.Meter, error) {
			return &meter{process: p, topology: topology.Name, real: t.world.Meter(topology.Name)}, nil
		},
	}
	if t.trace != nil {
		setup.Log = slog.New(slog.NewTextHandler(tracer{t}, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	}
	e := engine.New(setup)
	err := errors.Join(do(ctx, e), e.Close())
	t.locked(func() {
		t.tracef("vrb %s ends: %v", command, err)
		t.checkAtRest()
		p.checkRaisesJournalled(0)
		t.process = nil
		t.killed.Store(false)
	})
	return err
}

func (p *process) kill() {
	if !p.isDead() {
		close(p.dead)
		p.killed.Store(true)
		p.signal()
	}
}

func (p *process) isDead() bool {
	select {
	case <-p.dead:
		return true
	default:
		return false
	}
}

// beginTurn marks a moment after which vrb reads the nodes before it acts.
func (p *process) beginTurn() {
	p.moving, p.altered, p.failedWrites, p.leaving, p.truth.ceilings = false, false, 0, nil, nil
}

func (p *process) woke() {
	if p.sight.woke = p.age(); !p.altered {
		p.beginTurn()
	}
}
