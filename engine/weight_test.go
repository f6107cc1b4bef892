package engine_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/engine/planfile"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// scales is a rig with the real planner, in which etl outranks pred, and c came with a weight of 30.
type scales struct {
	*rig
	onWeight func(set func() error) error
}

type faultyWeigher struct {
	providers.Weigher
	scales *scales
}

func (f faultyWeigher) SetWeight(ctx context.Context, instance record.Instance, to record.Weighting) error {
	return f.scales.onWeight(func() error { return f.Weigher.SetWeight(ctx, instance, to) })
}

func justSet(set func() error) error { return set() }

func newScales(t *testing.T) *scales {
	s := &scales{rig: newRig(t, func(c *lang.Config) { c.Topologies[0].Priority = 1 }), onWeight: justSet}
	s.planner = plan.Make
	s.openRuntime = func(node string) providers.Runtime {
		return faultyWeigher{s.world.Runtime(node).(providers.Weigher), s}
	}
	s.reweighC(30)
	return s
}

func (s *scales) reweighC(weight record.Weight) {
	check(s, s.world.Runtime("gw").(providers.Weigher).SetWeight(s.Context(), s.container("c"), record.Weighting{Weight: weight}))
}

func (s *scales) weighs(a, b, c record.Weight) {
	s.Helper()
	weight := func(name string) record.Weight { return s.container(name).Weighting.Weight }
	equal(s, []record.Weight{weight("a"), weight("b"), weight("c")}, []record.Weight{a, b, c})
}

func (s *scales) propose() engine.Proposal {
	return must(s.engine().Plan(s.Context(), s.config, plan.Options{Horizon: s.config.Quotas.Horizon}))
}

func (s *scales) converge() {
	s.Helper()
	must(s.try(s.propose()))
	equal(s, s.propose().Plan.HasChanges(), false)
}

func TestASavedPlanSetsWeightsAndDestroyRestoresThem(t *testing.T) {
	s, path := newScales(t), filepath.Join(t.TempDir(), "saved.plan")
	check(t, planfile.Save(path, s.propose()))
	must(s.try(must(planfile.Load(path))))
	s.weighs(10000, 10000, 100)
	equal(t, s.propose().Plan.HasChanges(), false)

	s.reweighC(500)
	s.converge()
	s.weighs(10000, 10000, 100)

	must(s.destroy())
	s.weighs(100, 100, 30)
}

func TestWeightsAreVrbsOnlyWhilePrioritiesDiffer(t *testing.T) {
	s := newScales(t)
	s.converge()
	s.config.Topologies[0].Priority = 0
	s.converge()
	s.weighs(100, 100, 30)

	s.reweighC(70)
	s.converge()
	s.config.Topologies[1].Priority = 5
	s.converge()
	s.weighs(100, 100, 10000)
	must(s.destroy())
	s.weighs(100, 100, 70)
}

func TestAPlanIsStaleOnceAWeightHasChanged(t *testing.T) {
	s := newScales(t)
	proposal := s.propose()
	s.reweighC(70)
	_, err := s.try(proposal)
	mentions(t, err, "stale", "was 30 and is now 70")

	proposal = s.propose()
	must(s.engine().Pause(t.Context(), s.config, engine.PauseOptions{All: true}))
	_, err = s.try(proposal)
	mentions(t, err, "stale", "is paused")
	s.weighs(100, 100, 70)
}

func TestAnEditedWeightIsRefused(t *testing.T) {
	s := newScales(t)
	proposal := s.propose()
	s.config.Topologies[0].Priority = 0
	mentions(t, proposal.CheckPermitted(s.config), "same priority")
	proposal.Plan.Changes[0].Change.After.Weight = 10_001
	mentions(t, proposal.CheckWellFormed(), "from 1 to 10000")
}

func TestARollbackKeepsWeightsUndoneUntilResumed(t *testing.T) {
	s := newScales(t)
	s.converge()
	s.meddle("a", 1500)
	must(s.engine().Rollback(t.Context(), s.config, 0, engine.Hooks{}))
	s.weighs(100, 100, 30)
	s.expect(limits{"a": 1500})
	s.watch(1, engine.WatchOptions{})
	s.weighs(100, 100, 30)

	must(s.store.Resume(t.Context(), s.faults.Now(), nil))
	s.watch(1, engine.WatchOptions{})
	s.weighs(10000, 10000, 100)
}

func TestWatchWeighsThroughAPauseAndOnlyItsIDUndoesThat(t *testing.T) {
	s := newScales(t)
	must(s.engine().Pause(t.Context(), s.config, engine.PauseOptions{}))
	s.watch(5, engine.WatchOptions{})
	s.weighs(10000, 10000, 100)
	equal(t, len(s.history()), 1)

	_, err := s.engine().Rollback(t.Context(), s.config, 0, engine.Hooks{})
	mentions(t, err, "nothing to undo")
	must(s.engine().Rollback(t.Context(), s.config, 1, engine.Hooks{}))
	s.weighs(100, 100, 30)
}

func TestAWeightIsReadBack(t *testing.T) {
	s := newScales(t)
	s.onWeight = func(func() error) error { return nil }
	_, err := s.try(s.propose())
	mentions(t, err, "was set to 100 but reads back as 30")

	s.onWeight = func(set func() error) error { return errors.Join(set(), errors.New("the reply was lost")) }
	s.converge()
	s.weighs(10000, 10000, 100)
}

func TestAFirstWeightOutlivesACrash(t *testing.T) {
	s := newScales(t)
	s.onWeight = func(set func() error) error {
		defer runtime.Goexit()
		return set()
	}
	died := make(chan struct{})
	go func() {
		defer close(died)
		_, _ = s.try(s.propose()) // it never returns
	}()
	<-died
	s.weighs(10000, 100, 30)

	s.onWeight = justSet
	applied := must(s.destroy())
	equal(t, summary(applied.Recovered[0]), []string{"a 1000m>1000m done", "b 1000m>1000m skipped", "c 1000m>1000m skipped"})
	s.weighs(100, 100, 30)
}

func TestAMovedWorkerGetsTheWeightOfItsNode(t *testing.T) {
	r := newMoveRig(t)
	r.config = loadConfig(t, fleet+`
topology "alerts" {
  priority = 1
  slo { latency = "2s" }
  source "in" {
    node = node.z
    rate = "20/s"
    size = "100B"
  }
  operator "c" {
    from = [source.in]
    cost = "1ms"
  }
  sink "out" {
    node = node.z
    from = [operator.c]
  }
  worker "c" { node = node.x }
}`)
	r.world = must(simulator.New(r.config))
	r.faults.world, r.planner = r.world, plan.Make
	r.openRuntime = func(node string) providers.Runtime { return r.world.Runtime(node) }
	propose := func() engine.Proposal {
		return must(r.engine().Plan(t.Context(), r.config, plan.Options{Horizon: r.config.Quotas.Horizon}))
	}
	weighs := func(a, c record.Weight) {
		t.Helper()
		equal(t, []record.Weight{r.on(r.running("a"), "a")[0].Weighting.Weight, r.on("x", "c")[0].Weighting.Weight}, []record.Weight{a, c})
	}
	must(r.try(must(r.engine().Plan(t.Context(), r.config, plan.Options{NoMoves: true}))))
	weighs(100, 10000)

	etl, _ := r.config.Worker(idA)
	etl.Candidates = []string{"y"}
	r.config.Topologies[1].Workers[0] = etl
	must(r.try(propose()))
	equal(t, r.running("a"), "y")
	weighs(100, 100)

	must(r.engine().Rollback(t.Context(), r.config, 0, engine.Hooks{}))
	equal(t, r.running("a"), "x")
	weighs(100, 10000)
	must(r.destroy())
	weighs(100, 100)
}
