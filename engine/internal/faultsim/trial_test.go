package faultsim

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// trial is one plant under one storm. It lives in a bubble, whose time the
// simulator follows.
type trial struct {
	seed  uint64
	world *simulator.World
	store *state.Store
	began time.Time // in the bubble
	epoch time.Time // in the simulator
	trace io.Writer // nil for none

	killed atomic.Bool // the process is dead, and has yet to unwind

	mu                sync.Mutex // guards the rest, and is never held through a wait
	config, simulated *lang.Config
	storm             storm
	stepDice          dice
	offset            time.Duration // of the wall clock
	process           *process      // nil between two
	truth             truth
	taken             map[int64][]int64 // the steps that took effect, by apply, until it is audited
	calm              calm
	tally             map[string]int // of faults, invariants and cases
	failure           error
}

// newTrial keeps the state in a file, if it is given one.
func newTrial(test *testing.T, seed uint64, p plant, s storm, path string) *trial {
	t := &trial{seed: seed, began: time.Now(), storm: s, stepDice: newDice(seed, "steps"), taken: map[int64][]int64{}, tally: map[string]int{}}
	t.config, t.simulated = p.load(test)
	t.simulated = editNode(t.simulated, "x", func(n *lang.Node) { n.Runtime = &lang.Runtime{Kind: lang.Simulator, Seed: seed} })
	t.world, t.store, t.truth = must(simulator.New(t.simulated)), must(t.openStore(path)), newTruth(t.simulated)
	test.Cleanup(func() { t.store.Close() })
	t.epoch, t.storm.spells = t.world.Now(), map[afflicted]spell{}
	t.calm = calm{referees: map[string]*simulator.Referee{}, limits: map[string]record.Limit{}}
	for _, topology := range t.config.Topologies {
		t.calm.referees[topology.Name] = t.world.Referee(topology.Name)
	}
	return t
}

func (t *trial) age() time.Duration { return time.Since(t.began) }

// wall is what vrb's clock shows. The nodes' clocks never jump.
func (t *trial) wall() time.Time { return t.epoch.Add(t.age() + t.offset) }

// catchUp simulates the time that has passed in the bubble.
func (t *trial) catchUp() {
	if behind := t.age() - t.world.Now().Sub(t.epoch); behind > 0 {
		t.check(t.world.Sleep(context.Background(), behind))
	}
}

func (t *trial) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// check ends the trial at its first error.
func (t *trial) check(err error) {
	if err == nil || t.failure != nil {
		return
	}
	t.failure = fmt.Errorf("at %s: %w", t.age().Round(time.Millisecond), err)
	if t.tracef("%v", err); t.process != nil {
		t.process.kill()
	}
}

// play runs one command after another until the loop has converged, and then destroys.
func (t *trial) play(onPass func()) {
	ctx, stop := context.WithCancel(context.Background())
	var raging sync.WaitGroup
	raging.Go(func() { t.rage(ctx, newDice(t.seed, "timed faults")) })
	raging.Go(func() { t.watchForStarvation(ctx) })
	defer raging.Wait()
	defer stop()

	for d := newDice(t.seed, "commands"); ; {
		_ = t.watch(onPass) // the faults may fail any command
		if over := read(t, func() bool { return t.failure != nil || t.converged() }); over {
			break
		}
		time.Sleep(between(d, time.Second, 4*read(t, t.currentConfig).Quotas.Interval))
		_ = oneOf(d, t.raise, t.raise, t.apply, t.apply, t.apply, t.rollBack, func() error { return nil })()
	}
	if t.failure == nil {
		err := t.run("destroy", t.planAndApply(plan.Options{Destroy: true}))
		t.locked(func() { t.check(err); t.checkRestored() })
	}
}

func read[T any](t *trial, get func() T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return get()
}

func (t *trial) currentConfig() *lang.Config { return t.config }

func (t *trial) watch(onPass func()) error {
	return t.run("watch", func(ctx context.Context, e *engine.Engine) error {
		p := read(t, func() *process { return t.process })
		return e.Watch(ctx, read(t, t.currentConfig), engine.WatchOptions{
			Reload: func() (*lang.Config, error) { // which comes between the record of an interval and its pass
				return read(t, func() *lang.Config { p.sight.since, p.sight.lost = p.sight.woke, p.failedWrites > 0; return t.config }), nil
			},
			OnPass: func(pass engine.Pass) {
				t.locked(func() { p.passed(pass); onPass() })
				paused := func(c plan.ResourceChange) bool { return c.Reason.Code == plan.Cause(record.Paused) }
				if slices.ContainsFunc(pass.Plan.Changes, paused) && !read(t, t.stormy) { // for what looked like a crash loop
					_, _ = t.store.Resume(ctx, read(t, t.wall), nil) // the next pass tries again
				}
			},
			OnApply: func(entry engine.Entry) {
				t.locked(func() {
					for _, c := range entry.Changes {
						t.tracef("  apply %d by %s: %s %s %s>%s on %s %s (%s: %s) %s",
							entry.ID, entry.Origin, c.Kind, c.Worker, c.Before, c.After, c.Node, c.Outcome, c.Reason.Code, c.Reason.Message, c.Error)
					}
					t.count(guardRaised, entry.Origin == record.ByGuard)
					t.checkAtRest()
					p.checkRaisesJournalled(2 * setPatience)
					p.beginTurn()
				})
			},
		})
	})
}

func (p *process) passed(pass engine.Pass) {
	for _, c := range pass.Plan.Changes {
		p.tracef("pass %d: %s %s on %s (%s: %s)", pass.Number, c.Worker, c.Change.After.CPU, c.Change.After.Node.Value, c.Reason.Code, c.Reason.Message)
	}
	for _, problem := range pass.Problems { // here only a move makes a second copy
		p.require(onePlace, !strings.Contains(problem.Message, "more than one node"), "a move is taken for a fault: %s", problem)
	}
	p.guarding = true
	p.count(blindPass, slices.ContainsFunc(p.config.Topologies, func(t lang.Topology) bool { return p.missing(t.Name) != "" }))
	p.checkAtRest()
	if p.beginTurn(); !p.stormy() {
		p.checkConvergence(pass)
	}
	if p.converged() {
		p.signal()
	}
}

// raise is what a service manager runs after a crash.
func (t *trial) raise() error {
	return t.run("pause -raise -for 0", func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Pause(ctx, read(t, t.currentConfig), engine.PauseOptions{Raise: true, For: record.Some[time.Duration](0)})
		return err
	})
}

func (t *trial) apply() error {
	return t.run("apply", t.planAndApply(plan.Options{Horizon: 3 * t.config.Quotas.Interval}))
}

func (t *trial) planAndApply(options plan.Options) func(context.Context, *engine.Engine) error {
	return func(ctx context.Context, e *engine.Engine) error {
		config := read(t, t.currentConfig)
		if _, err := e.Recover(ctx, config); err != nil {
			return err
		}
		t.locked(t.process.beginTurn)
		proposal, err := e.Plan(ctx, config, options)
		if err == nil {
			t.locked(func() { t.process.warnings = proposal.Plan.Warnings })
			_, err = e.Apply(ctx, config, proposal, engine.ApplyOptions{})
		}
		return err
	}
}

// rollBack resumes what it has paused.
func (t *trial) rollBack() error {
	_ = t.run("rollback", func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Rollback(ctx, read(t, t.currentConfig), 0, engine.Hooks{})
		return err
	})
	_, err := t.store.Resume(context.Background(), read(t, t.wall), nil)
	return err
}

// moveID is random, and so is left out of traces.
var moveID = regexp.MustCompile(`@[A-Z2-7]{26}`)

func (t *trial) tracef(format string, args ...any) {
	if t.trace != nil {
		fmt.Fprintf(t.trace, "%11.6f %s\n", t.age().Seconds(), moveID.ReplaceAllString(fmt.Sprintf(format, args...), "@"))
	}
}

// tracer puts vrb's log into the trace.
type tracer struct{ *trial }

func (t tracer) Write(line []byte) (int, error) {
	t.locked(func() { t.tracef("  %s", strings.TrimSpace(string(line))) })
	return len(line), nil
}

func withoutTime(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return attr
}
