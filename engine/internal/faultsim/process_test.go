package faultsim

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"modernc.org/sqlite"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

var (
	errKilled   = errors.New("the process is dead")
	errInjected = errors.New("injected fault")
)

// process is one run of vrb. Once killed it unwinds, but none of its writes or
// calls has any effect.
type process struct {
	*trial
	command string
	started time.Time // on its wall clock
	signal  context.CancelFunc
	dead    chan struct{}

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
	p := &process{trial: t, command: command, signal: signal, dead: make(chan struct{})}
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
		t.process = nil
	})
	return err
}

func (p *process) kill() {
	if !p.isDead() {
		close(p.dead)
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

// mayCommit decides whether SQLite commits a transaction, or rolls it back.
func (t *trial) mayCommit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.process
	if p == nil || p.isDead() {
		return p == nil
	}
	f, risk := diskFull, t.storm.writeRisk
	if p.moving { // moves are rare
		risk = 0.04
	}
	if _, full := t.suffers(diskFull, ""); !full {
		f = p.fate(risk, writeFaults...)
	}
	if f == killedBeforeWrite || f == killedAfterWrite {
		p.kill()
	}
	commits := f == "" || f == killedAfterWrite
	if !commits {
		p.failedWrites++
	}
	return commits
}

// opening passes a trial to the driver's hook, which is global.
var opening struct {
	sync.Mutex
	trial *trial
}

func init() {
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		t := opening.trial
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() (rollBack int32) {
			if t.mayCommit() {
				return 0
			}
			return 1
		})
		return nil
	})
}

// openStore keeps the state in memory if there is no path.
func (t *trial) openStore(path string) (*state.Store, error) {
	opening.Lock()
	defer opening.Unlock()
	if opening.trial = t; path == "" {
		return state.OpenMemory(context.Background())
	}
	return state.Open(context.Background(), path)
}

// meter stands between vrb and a simulated topology's metrics.
type meter struct {
	*process
	topology string
	real     providers.Meter
	last     record.Traffic
}

func (m *meter) Measure(ctx context.Context) (traffic record.Traffic, err error) {
	var hang time.Duration
	m.locked(func() {
		m.catchUp()
		traffic, err = m.real.Measure(ctx)
		for _, f := range metricFaults {
			if s, on := m.suffers(f, m.topology); on && f == metricsHang {
				traffic, err, hang = record.Traffic{}, errInjected, s.until-m.age()
				break
			} else if on {
				traffic = distort(f, s.variant, traffic, m.last)
				break
			}
		}
		m.last = traffic
		m.noteMeasure(m.topology, traffic)
	})
	if hang > 0 {
		err = errors.Join(err, m.wait(ctx, hang, m.topology))
	}
	return traffic, err
}
