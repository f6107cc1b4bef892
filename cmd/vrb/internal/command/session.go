package command

import (
	"context"
	"log/slog"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/wiring"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
)

// session is an engine and what it works with, open for one command.
type session struct {
	engine    *engine.Engine
	config    *lang.Config // a stand-in where the command can do without a broken one
	store     *state.Store
	providers *wiring.Providers
	log       *slog.Logger
}

// withSession loads the configuration, and keeps a session open while use runs.
func (a *app) withSession(ctx context.Context, open opener, use func(session) error) error {
	config, err := a.loadConfig()
	if err != nil {
		return err
	}
	return a.inSession(ctx, config, open, use)
}

// withEmergencySession is for the commands of an incident, which a broken
// configuration must not stop. They then work from the state alone.
func (a *app) withEmergencySession(ctx context.Context, open opener, use func(session) error) error {
	config, broken := a.loadConfig()
	if broken == nil {
		return a.inSession(ctx, config, open, use)
	}
	return a.inSession(ctx, nil, open, func(s session) (err error) {
		if s.config, err = s.engine.StandIn(ctx); err != nil {
			return err
		}
		if s.store.Lineage() == "" { // there is no state either
			return broken
		}
		view.Warning(a.stderr, `the configuration cannot be read, so this works from the state alone, which has no SLO, cpu, max_cpu or hook. "vrb validate" says why`)
		return use(s)
	})
}

func (a *app) inSession(ctx context.Context, config *lang.Config, open opener, use func(session) error) error {
	providers, err := wiring.Open(config, a.state)
	if err != nil {
		return err
	}
	return closing(providers.Close, func() error {
		return a.withStore(ctx, open, func(store *state.Store) error {
			log := a.logger(providers.Now)
			e := engine.New(engine.Setup{
				Planner: plan.Make, Store: store, LockTimeout: a.lockTimeout, Log: log,
				Clock: providers, OpenRuntime: providers.OpenRuntime, OpenMeter: providers.OpenMeter, OpenArchive: providers.OpenArchive,
			})
			return closing(e.Close, func() error {
				if config != nil {
					if err := e.FollowRenames(ctx, config); err != nil {
						return err
					}
				}
				return use(session{engine: e, config: config, store: store, providers: providers, log: log})
			})
		})
	})
}
