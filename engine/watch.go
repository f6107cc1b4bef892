package engine

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// stopTimeout bounds the raise on stopping, in real time.
const stopTimeout = 30 * time.Second

// WatchOptions are the settings of [Engine.Watch]. Each func may be nil.
type WatchOptions struct {
	For time.Duration // 0 for until the context ends
	// DryRun observes, records and plans, but changes no limit and adopts nothing.
	DryRun bool
	// Reload returns the configuration as it is now. It is called once an interval.
	Reload func() (*lang.Config, error)
	// OnPass is called at the end of each pass, before more time is let pass.
	OnPass func(Pass)
	// OnApply is called after each apply: of a pass, of the guard, or on
	// stopping. Watch logs its problems, but leaves showing changes to this.
	OnApply func(Entry)
}

// Pass is one turn of the loop. The first comes at once and has no
// observations; each later one comes at the end of an interval.
type Pass struct {
	Number       int                  `json:"number"` // from 0
	Time         time.Time            `json:"time"`
	Config       *lang.Config         `json:"-"` // the one in force
	Observations []record.Observation `json:"-"`
	Plan         plan.Plan            `json:"plan,omitzero"` // zero if planning failed
	Problems     []Problem            `json:"problems,omitempty"`
}

// Watch observes, plans at horizon 0 and applies, once an interval, and runs
// the guard in between. Once started it outlasts every failure. When its time
// is up or the context ends it does what on_stop says, and fails only if that does.
func (e *Engine) Watch(ctx context.Context, config *lang.Config, options WatchOptions) error {
	if options.For < 0 {
		return fmt.Errorf("cannot watch for %s: give a time above 0, such as 10m", options.For)
	}
	w := &watcher{Engine: e, WatchOptions: options, complaints: complaints{}, retries: retries{}}
	if w.use(config); len(w.sampler.search) == 0 {
		return errNothingConnected
	}
	command := watchCommand
	if options.DryRun {
		command = dryRunCommand
	}
	unlock, err := e.store.Lock(ctx, state.WatchLock, command, e.lockTimeout)
	if err != nil {
		return fmt.Errorf("only one process at a time may watch or observe: %w", err)
	}
	defer unlock()
	w.loop(ctx)
	return w.stop(ctx)
}

// watcher is the loop's memory. Losing it costs no more than one interval.
type watcher struct {
	*Engine
	WatchOptions
	config  *lang.Config
	sampler *sampler
	guard   *guard
	// latest has the last interval, by topology. It is nil until one has ended.
	latest map[string]record.Observation
	blind  map[string]bool // the topologies in which this pass may cut nothing

	problems     problemList // since the last pass ended
	complaints   complaints
	retries      retries
	pruned       time.Time
	gapSeen      time.Time             // zero unless pruning waits
	looked       time.Time             // for moves
	proposed     []record.ProposedMove // as the state has them; nil until it is known to
	allReachable bool                  // the state is known to list no outage
	// restart is set when the interval under way must begin again, so that it
	// lies wholly after a change.
	restart bool
}

func (w *watcher) use(config *lang.Config) {
	w.config, w.sampler, w.guard, w.restart = config, w.newSampler(config), newGuard(), true
	w.looked = time.Time{}
}

func (w *watcher) loop(ctx context.Context) {
	deadline := w.clock.Now().Add(w.For)
	defer w.probeHangs(ctx)()
	w.pass(ctx, Pass{}, true)
	for number := 1; ; number++ {
		due := w.sampler.start.Add(w.config.Quotas.Interval)
		last := w.For > 0 && !due.Before(deadline)
		if last {
			due = deadline
		}
		if w.wait(ctx, due) != nil || last && due.Sub(w.sampler.start) < w.config.Quotas.Interval/2 {
			return
		}
		observations, problems := w.sampler.end(ctx, due)
		if ctx.Err() != nil {
			return
		}
		w.problems.merge(problems...)
		err := w.store.Record(ctx, observations...)
		w.problems.add(theState, err)
		w.reload()
		w.pass(ctx, Pass{Number: number, Observations: observations}, err == nil)
		if last {
			return
		}
	}
}

func (w *watcher) wait(ctx context.Context, due time.Time) error {
	if w.DryRun || !w.config.Quotas.Guard {
		return w.sleepUntil(ctx, due)
	}
	return w.tickUntil(ctx, due, func() { w.patrol(ctx) })
}

func (w *watcher) reload() {
	if w.Reload == nil {
		return
	}
	config, err := w.Reload()
	if err != nil {
		w.problems.add(theConfiguration, fmt.Errorf("keeping the last good one: %w", err))
	} else if !reflect.DeepEqual(config, w.config) {
		// Closing drops the connections to nodes that have left; the rest reopen.
		w.problems.add(theConfiguration, w.runtimes.close())
		w.use(config)
		w.log.Info("reloaded the configuration")
	}
}

func (w *watcher) stop(ctx context.Context) error {
	if w.DryRun || w.config.Quotas.OnStop != lang.RaiseToPeak {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	unlock, err := w.store.Lock(ctx, state.ApplyLock, watchCommand, stopTimeout)
	if err == nil {
		defer unlock()
		var entry Entry
		entry, err = w.raiseToPeak(ctx, w.config, nil, true)
		w.announce(entry)
		if undone := entry.undone(); err == nil && len(undone) > 0 {
			err = undone.explain("some raises were not made:")
		}
	}
	if err != nil {
		return fmt.Errorf(`raise the limits on stopping ("vrb pause -raise -for 0" tries again): %w`, err)
	}
	return nil
}

func (w *watcher) announce(entry Entry) {
	if len(entry.Changes) > 0 {
		notify(w.OnApply, entry)
	}
}
