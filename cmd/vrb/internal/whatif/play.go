package whatif

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// baseline is a topology's run under the limits that it starts with.
type baseline struct {
	Outcome
	referee *simulator.Referee
	loads   []float64 // what its rates were multiplied by, in each interval
}

func (b *baseline) extremes() (low, peak float64) { return slices.Min(b.loads), slices.Max(b.loads) }

// play watches a new world. Every world of a scenario has the same arrivals.
func (s *Scenario) play(ctx context.Context, world *simulator.World, setup engine.Setup, options engine.WatchOptions, progress func(float64)) error {
	setup.Clock = world
	setup.OpenRuntime = func(node string, _ lang.Runtime) (providers.Runtime, error) { return world.Runtime(node), nil }
	setup.OpenMeter = func(t lang.Topology) (providers.Meter, error) { return world.Meter(t.Name), nil }
	began, onPass := world.Now(), options.OnPass
	options.For, options.OnPass = s.options.For, func(pass engine.Pass) {
		onPass(pass)
		progress(float64(pass.Time.Sub(began)) / float64(s.options.For))
	}
	e := engine.New(setup)
	return errors.Join(cmp.Or(e.Watch(ctx, s.config, options), ctx.Err()), e.Close())
}

func (s *Scenario) playWatched(ctx context.Context, store *state.Store, progress func(float64)) (map[string]*Outcome, error) {
	world, err := simulator.New(s.config)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]*Outcome{}
	for _, t := range s.config.Topologies {
		outcomes[t.Name] = &Outcome{}
	}
	var planning error // watch outlasts it, but the figures would be no algorithm's
	planner := func(config *lang.Config, snapshot record.Snapshot, options plan.Options) (plan.Plan, error) {
		p, err := plan.Make(config, snapshot, options)
		if err != nil {
			planning = err
		}
		return p, err
	}
	err = s.play(ctx, world, engine.Setup{Planner: planner, Store: store}, engine.WatchOptions{
		OnPass: func(pass engine.Pass) {
			for _, o := range pass.Observations {
				outcomes[o.Topology].add(o, s.slo(o.Topology))
			}
		},
		OnApply: func(entry engine.Entry) {
			for _, change := range entry.Changes {
				if change.Outcome == record.Done && change.Before != change.After {
					outcomes[change.Topology].Changes++
				}
			}
		},
	}, progress)
	return outcomes, errors.Join(err, planning)
}

// playFixed is a dry run that plans nothing, so that it is measured as the other run is.
func (s *Scenario) playFixed(ctx context.Context, progress func(float64)) (map[string]*baseline, error) {
	world, err := simulator.New(s.config)
	if err != nil {
		return nil, err
	}
	store, err := state.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	baselines := map[string]*baseline{}
	for _, t := range s.config.Topologies {
		baselines[t.Name] = &baseline{referee: world.Referee(t.Name)}
	}
	var judging error
	idle := func(*lang.Config, record.Snapshot, plan.Options) (plan.Plan, error) { return plan.Plan{}, nil }
	err = s.play(ctx, world, engine.Setup{Planner: idle, Store: store}, engine.WatchOptions{DryRun: true, OnPass: func(pass engine.Pass) {
		for _, o := range pass.Observations {
			baselines[o.Topology].add(o, s.slo(o.Topology))
		}
		for _, b := range baselines {
			verdict, err := b.referee.Judge()
			if judging = cmp.Or(judging, err); pass.Number > 0 {
				b.loads = append(b.loads, verdict.Load)
			}
		}
	}}, progress)
	return baselines, errors.Join(err, judging)
}

func (s *Scenario) slo(topology string) lang.SLO {
	t, _ := s.config.Topology(topology)
	return t.SLO
}

func (o *Outcome) add(observation record.Observation, slo lang.SLO) {
	verdict := observation.Verdict(slo)
	// The simulator's meter never fails, so no latency under load means that no event got through.
	if verdict == record.Unmeasured && observation.Backlog.Value > 0 && observation.Rate.Value > 0 {
		verdict = record.Missed
	}
	var tally state.Tally
	tally.Add(verdict)
	o.Intervals, o.Misses = o.Intervals+tally.Intervals, o.Misses+tally.Misses
	if total := observation.TotalLimit(); total.Known {
		o.limited, o.allotted = o.limited+1, o.allotted+total.Value
		o.MeanCPU = record.Some(record.Usage(o.allotted) / record.Usage(o.limited))
	}
}
