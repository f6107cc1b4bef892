package engine_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// These tests have the real planner.

func planned(t *testing.T, edits ...func(*lang.Config)) *rig {
	r := newRig(t, append(edits, noWarmUp)...)
	r.planner = plan.Make
	return r
}

var doubts = map[string]func(*rig){
	"missing metrics": func(r *rig) {
		r.faults.onMeter = func(_ context.Context, _ string, traffic *record.Traffic) error {
			*traffic = record.Traffic{}
			return errors.New("503")
		}
	},
	"a missing neighbour": func(r *rig) { r.faults.missing = "b" },
	"a pause":             func(r *rig) { r.pause(engine.PauseOptions{}) },
	"another command":     func(r *rig) { r.Cleanup(must(r.store.Lock(r.Context(), state.ApplyLock, "apply", 0))) },
	"a full journal":      func(r *rig) { r.refuseWrites("applies") },
}

func TestDoubtForbidsCutsAndNeverRaises(t *testing.T) {
	for name, doubt := range doubts {
		for _, guard := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				r := planned(t, func(c *lang.Config) { c.Quotas.Guard = guard })
				r.apply(nil)
				doubt(r)
				r.faults.after(35*time.Second, func() {
					r.expect(limits{"a": 1000})
					r.meddle("a", 100)
				})
				patience := 5 * time.Second
				if !guard { // a pass must see a whole interval of it
					patience = 2 * interval
				}
				var soonAfter record.Limit
				r.faults.after(35*time.Second+patience, func() { soonAfter = r.container("a").Limit })
				r.watch(6, engine.WatchOptions{})
				if soonAfter <= 100 {
					t.Errorf("with guard = %t, it still had %s after %s", guard, soonAfter, patience)
				}
			})
		}
	}
}

func TestRestartsAfterACutBringBackTheFirstLimit(t *testing.T) {
	for _, guard := range []bool{true, false} {
		r := planned(t, func(c *lang.Config) { c.Quotas.Guard = guard })
		r.watch(60, engine.WatchOptions{})
		if cut := r.container("a").Limit; cut >= 500 {
			t.Fatalf("it was cut only to %s", cut)
		}
		doubts["missing metrics"](r)
		r.faults.onRead = func(in *providers.InstanceReading) {
			if in.Name == "a" && in.Limit < 1000 {
				in.Started = r.world.Now().Truncate(2 * time.Second)
			}
		}
		r.watch(5, engine.WatchOptions{})
		r.expect(limits{"a": 1000})

		r.faults.onMeter = nil
		r.watch(60, engine.WatchOptions{})
		r.expect(limits{"a": 1000})
		mentions(t, must(r.engine().Status(t.Context(), r.config)).Pauses[0].Reason, "kept restarting")
	}
}

func TestPauseRaiseGoesByTheFirstLimitAndByLiveThrottling(t *testing.T) {
	r := planned(t)
	r.meddle("b", 60)
	r.apply(nil)
	r.meddle("a", 300)
	r.pause(engine.PauseOptions{Raise: true})
	r.expect(limits{"a": 1000, "b": 240, "c": 1000})

	r.faults.onRead = func(in *providers.InstanceReading) { in.Counters.Value.NoThrottling = true }
	_, err := r.engine().Pause(t.Context(), r.config, engine.PauseOptions{Raise: true})
	mentions(t, err, "cannot tell")
}

func TestPauseRaiseWaitsForNoOtherCommand(t *testing.T) {
	r := planned(t)
	r.apply(nil)
	r.meddle("a", 300)
	doubts["another command"](r)
	r.pause(engine.PauseOptions{Raise: true})
	r.expect(limits{"a": 1000})
}

func TestStatusNamesWhomTheGuardSkipsAndOldFigures(t *testing.T) {
	r := planned(t)
	r.watch(2, engine.WatchOptions{OnPass: func(pass engine.Pass) {
		if pass.Number == 1 {
			r.pause(engine.PauseOptions{Targets: lang.Addresses{lang.Address(idC)}, All: true})
			r.faults.missing = "b"
			guard := must(r.engine().Status(t.Context(), r.config)).Guard
			equal(t, guard.On, true)
			equal(t, len(guard.Skips), 2)
			mentions(t, guard.Skips, "worker.b", "cannot be read", "worker.c", "paused")
		}
	}})
	check(t, r.world.Sleep(t.Context(), time.Minute))
	etl := must(r.engine().Status(t.Context(), r.config)).Topologies[0]
	equal(t, etl.Outdated, true)
	equal(t, etl.Met.Known, false)
}

func TestAPauseFollowsARenameThatNobodyDeclared(t *testing.T) {
	r := planned(t)
	r.watch(1, engine.WatchOptions{})
	r.pause(engine.PauseOptions{Targets: onlyETL})
	adoptions := r.adoptions()
	check(t, r.store.Release(t.Context(), idA))
	must(r.store.Resume(t.Context(), r.world.Now(), nil))
	adoptions[0].Worker.Topology = "former"
	check(t, r.store.Adopt(t.Context(), adoptions[0]))
	check(t, r.store.Pause(t.Context(), record.Pause{Target: lang.Address{Topology: "former"}, Since: r.world.Now()}))
	r.meddle("a", 900)
	r.watch(60, engine.WatchOptions{})
	r.expect(limits{"a": 900})
}

func TestPlanWatchAndStatusAgree(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 11))
		r := planned(t)
		r.watch(1+random.IntN(40), engine.WatchOptions{})
		upsets := []func(){
			func() { doubts["missing metrics"](r) },
			func() { doubts["a missing neighbour"](r) },
			func() { r.pause(engine.PauseOptions{Targets: onlyETL, All: random.IntN(2) == 0}) },
			func() { r.meddle("a", record.Limit(50+10*random.IntN(100))) },
			func() { r.meddle("c", record.Limit(50+10*random.IntN(100))) },
			func() { r.config.Topologies[1].Workers[0].MaxCPU = 200 },
			func() { r.config.Nodes[0].Reserved = 3300 },
			func() { check(t, r.world.Sleep(t.Context(), time.Minute)) },
		}
		r.watch(8, engine.WatchOptions{DryRun: true, OnPass: func(pass engine.Pass) {
			proposal := must(r.engine().Plan(t.Context(), r.config, plan.Options{}))
			status := must(r.engine().Status(t.Context(), r.config))
			if len(pass.Observations) == len(r.config.Topologies) { // otherwise only the loop knows of the gap
				equal(t, proposal.Plan.Changes, pass.Plan.Changes)
				equal(t, proposal.Plan.Topologies, pass.Plan.Topologies)
			}
			agree(t, status, proposal.Plan)
			upsets[random.IntN(len(upsets))]()
		}})
	}
}

func agree(t *testing.T, status engine.Status, p plan.Plan) {
	t.Helper()
	changes := p.Changes
	for i, topology := range status.Topologies {
		outlook := p.Topologies[i]
		if equal(t, topology.Observed, outlook.Observed); topology.Met.Known {
			equal(t, topology.Met.Value, outlook.Observed.Value <= outlook.SLO)
		}
		for _, worker := range topology.Workers {
			if equal(t, worker.Hold, changes[0].Hold); worker.LimitKnown {
				equal(t, worker.Limit, changes[0].Change.Before.CPU)
			}
			changes = changes[1:]
		}
	}
}

func TestANamesakeOnAnotherEngineIsNeverChanged(t *testing.T) {
	r := newRig(t)
	r.faults.engineID = "first"
	proposal := r.plan(limits{"a": 500})
	r.faults.engineID = "second"
	_, err := r.try(proposal)
	mentions(t, err, "first", "second")
	r.expect(limits{"a": 1000})

	r.apply(limits{"a": 500})
	r.faults.engineID, r.faults.deployed = "first", map[string]int{"a": 1, "b": 1, "c": 1} // other containers, of the same names
	_, err = r.destroy()
	mentions(t, err, "another engine")
	r.expect(limits{"a": 500})

	r.faults.engineID, r.faults.deployed = "second", nil
	must(r.destroy())
	r.expect(limits{"a": 1000})
}

func TestAPauseStopsAPlanThatWasMadeBeforeIt(t *testing.T) {
	r := newRig(t)
	cut, raise := r.plan(limits{"a": 500}), r.plan(limits{"a": 1200})
	r.pause(engine.PauseOptions{All: true})
	_, err := r.try(raise)
	mentions(t, err, "is paused")

	must(r.store.Resume(r.Context(), r.world.Now(), nil))
	r.pause(engine.PauseOptions{})
	_, err = r.try(cut)
	mentions(t, err, "is paused")
	r.expect(limits{"a": 1000})
	must(r.try(raise))
	r.expect(limits{"a": 1200})
}
