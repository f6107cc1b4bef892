// Package contest has peers take turns at sizing a real pipeline, each in the
// loop that vrb watch runs, and judges them by readings of its own.
package contest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/peer"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/prometheus"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// Contest is for one topology with an SLO on its p95.
type Contest struct {
	Bed
	OpenRuntime func(lang.Runtime) (providers.Runtime, error) // each controller gets its own
	Peers       []peer.Peer

	Rates    []int // the records a second in one turn
	Step     int   // the intervals that each rate lasts
	Interval time.Duration
	Rounds   int

	States  string // an empty directory in which to leave each peer's state, or "" to keep none
	Verbose bool
}

// contender is a peer, with what it keeps from one turn to the next.
type contender struct {
	peer.Peer
	planner engine.Planner
	store   *state.Store
	left    Limits

	turns   []turn
	resizes int
}

// Run starts each peer from the deployed limits, knowing nothing.
func (c Contest) Run(ctx context.Context) (section page.Section, err error) {
	var contenders []*contender
	for _, p := range c.Peers {
		each := &contender{Peer: p, planner: p.Planner(nil), left: c.Deployed()}
		if p.IsRule() {
			each.planner = inMinutes(each.planner)
		}
		if each.store, err = c.openState(ctx, p); err != nil {
			return section, err
		}
		defer each.store.Close()
		contenders = append(contenders, each)
	}
	order := slices.Clone(contenders)
	for round := range c.Rounds {
		for _, each := range order {
			program.Progress("round %d of %d: %s", round+1, c.Rounds, each.Title())
			if err := c.play(ctx, each); err != nil {
				return section, fmt.Errorf("%s: %w", each.Name(), err)
			}
		}
		slices.Reverse(order) // so that a drift in the machine favours none
	}
	return c.section(contenders), nil
}

func (c Contest) openState(ctx context.Context, p peer.Peer) (*state.Store, error) {
	if c.States == "" {
		return state.OpenMemory(ctx)
	}
	path := filepath.Join(c.States, p.Name()+".db")
	if old, err := state.OpenExisting(ctx, path); err == nil {
		old.Close()
		return nil, fmt.Errorf("%s exists, and would give the peer a head start", path)
	}
	return state.Open(ctx, path)
}

// inMinutes shows a rule each interval as a minute, so that its windows hold as
// many intervals as at the default setting.
func inMinutes(planner engine.Planner) engine.Planner {
	var now, seen time.Time
	return func(config *lang.Config, snapshot record.Snapshot, options plan.Options) (plan.Plan, error) {
		name := config.Topologies[0].Name
		recent := snapshot.Histories[name].Recent
		if len(recent) > 0 {
			newest := recent[len(recent)-1]
			if newest.End.After(seen) {
				now, seen = now.Add(time.Minute), newest.End
			}
			newest.End = now
			snapshot.Histories = map[string]record.History{name: {Recent: []record.Observation{newest}}}
		}
		snapshot.Now = now
		return planner(config, snapshot, options)
	}
}

// play is one turn, from the limits with which the contender's last one ended.
func (c Contest) play(ctx context.Context, who *contender) error {
	if err := c.Reset(ctx, who.left, c.Rates[0]); err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	watched := make(chan error)
	go func() { watched <- c.watch(watching, who) }()
	t, err := c.judge(ctx)
	stop()
	if err := errors.Join(err, <-watched); err != nil {
		return err
	}
	who.turns = append(who.turns, t)
	who.left, err = c.limits(ctx)
	return err
}

// watch fails if no pass made a plan, or that would be scored as a choice to hold.
func (c Contest) watch(ctx context.Context, who *contender) error {
	config := *c.Config
	config.Quotas.Interval, config.Quotas.OnStop = c.Interval, lang.HoldLimits
	config.Quotas = who.Quotas(config.Quotas)
	e := engine.New(engine.Setup{
		Planner: who.planner, Clock: WallClock{}, Store: who.store,
		OpenRuntime: func(_ string, runtime lang.Runtime) (providers.Runtime, error) { return c.OpenRuntime(runtime) },
		OpenMeter:   func(t lang.Topology) (providers.Meter, error) { return prometheus.NewScraper(t, time.Now) },
	})
	defer e.Close()
	idle := errors.New("no pass made a plan of an observation")
	err := e.Watch(ctx, &config, engine.WatchOptions{
		OnApply: who.countResizes,
		OnPass: func(pass engine.Pass) {
			for _, problem := range pass.Problems {
				program.Progress("%s", problem)
			}
			if len(pass.Observations) > 0 && len(pass.Plan.Changes) > 0 {
				idle = nil
			}
		},
	})
	return errors.Join(err, idle)
}

func (c *contender) countResizes(entry engine.Entry) {
	for _, change := range entry.Changes {
		if change.Outcome == record.Done && change.Before != change.After {
			c.resizes++
		}
	}
}
