package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// ticking is the rig's clock for an engine that lends.
type ticking struct {
	*faults
	providers.Metronome
}

// lending gives the real planner, and a node that can be lent on.
func lending(t *testing.T, edits ...func(*lang.Config)) *rig {
	r := newRig(t, append(edits, noWarmUp)...)
	r.lends, r.planner, r.openRuntime = true, plan.Make, r.world.Runtime
	return r
}

// stepping has topology etl's load change every 37 s.
func stepping(factors ...float64) func(*lang.Config) {
	return func(config *lang.Config) {
		config.Topologies[0].Simulation.Load = lang.Load{Shape: lang.StepLoad, Period: 37 * time.Second, Factors: factors}
	}
}

func (r *rig) reading(name string) providers.InstanceReading {
	return must(r.world.Runtime("gw").Read(r.Context(), []lang.Target{{Kind: lang.Container, Name: name}}))[0].Instances[0]
}

// enforced is a worker's base and loan.
func (r *rig) enforced(name string) record.Limit {
	reading := r.reading(name)
	return reading.Lent.Or(reading.Limit)
}

// eachTick calls do between the lender's ticks.
func (r *rig) eachTick(do func()) { r.Cleanup(r.world.Every(70*time.Millisecond, do)) }

// misses are those of topology etl.
func (r *rig) misses() (missed int) {
	for _, o := range r.observations("etl") {
		if o.Verdict(r.config.Topologies[0].SLO) != record.Met {
			missed++
		}
	}
	return missed
}

func TestLoansHoldTheSLOThroughStepsWithLittleToSpare(t *testing.T) {
	r := lending(t, stepping(0.5, 1.5, 0.6, 1.2))
	r.watch(60, engine.WatchOptions{})
	var charged, used float64
	for _, o := range r.observations("etl")[1:] {
		charged, used = charged+float64(o.TotalLimit().Value), used+float64(o.Workers[0].Usage.Value+o.Workers[1].Usage.Value)
	}
	if missed := r.misses(); missed > 0 || charged > 1.4*used {
		t.Errorf("%d intervals missed, at %.2f times the use", missed, charged/used)
	}
	for _, entry := range r.history() {
		if entry.Origin == record.ByGuard {
			t.Fatalf("a loan was journalled: %v", summary(entry))
		}
	}
}

func TestSteadyLoadIsQuiet(t *testing.T) {
	r := lending(t, func(config *lang.Config) { config.Quotas.Interval = time.Minute })
	r.watch(6*60, engine.WatchOptions{})
	changes := map[string]int{}
	for _, entry := range r.history() {
		for _, change := range entry.Changes {
			if changes[change.Worker]++; changes[change.Worker] > 6 {
				t.Fatalf("%s has changed too often in an hour", change.Worker)
			}
		}
	}
	equal(t, len(changes), 3)
}

func TestWhatBoundsALoan(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*rig)
		most    record.Limit
	}{
		"max_cpu":           {func(r *rig) { r.config.Topologies[0].Workers[0].MaxCPU = 130 }, 130},
		"spare CPU":         {func(r *rig) { r.config.Nodes[0].Reserved = 1850 }, 150},
		"a full node":       {func(r *rig) { r.config.Nodes[0].Reserved = 3000 }, 100},
		"a pin":             {func(r *rig) { r.config.Topologies[0].Workers[0].CPU = 100 }, 100},
		"guard = false":     {func(r *rig) { r.config.Quotas.Guard = false }, 100},
		"pause -all before": {func(r *rig) { r.pause(engine.PauseOptions{All: true}) }, 100},
	} {
		t.Run(name, func(t *testing.T) {
			r := lending(t)
			r.planner = r.obedientPlanner
			r.meddle("a", 100)
			test.arrange(r)
			var highest record.Limit
			r.eachTick(func() { highest = max(highest, r.enforced("a")) })
			r.watch(2, engine.WatchOptions{})
			// Each write of a limit refills the quota, which must not add up to more than the limit shows.
			if used := r.observations("etl")[1].Workers[0].Usage.Value; highest != test.most || used > 1.05*record.Usage(test.most) {
				t.Errorf("it had up to %s, and used %.0fm; want %s", highest, used, test.most)
			}
		})
	}
}

func TestLoansOnAFullNodeGoByPriority(t *testing.T) {
	r := lending(t, stepping(0.5, 1.5), func(config *lang.Config) {
		config.Nodes[0].Reserved, config.Topologies[0].Priority = 3000, 1
		config.Topologies[1].Graph.Sources[0].Rate = 4000
	})
	for _, name := range []string{"a", "b", "c"} {
		r.meddle(name, 100)
	}
	var highest record.Limit
	r.eachTick(func() { highest = max(highest, r.enforced("a")+r.enforced("b")+r.enforced("c")) })
	r.watch(30, engine.WatchOptions{})
	var used record.Usage
	etl, pred := r.observations("etl"), r.observations("pred")
	for i := range etl {
		used += (etl[i].Workers[0].Usage.Value + etl[i].Workers[1].Usage.Value + pred[i].Workers[0].Usage.Value) / record.Usage(len(etl))
	}
	if missed := r.misses(); missed > 0 || highest > 1000 || used < 800 || used > 1050 {
		t.Errorf("the important topology missed %d intervals; of 1000m, limits took up to %s and %.0fm was used", missed, highest, used)
	}
}

func TestLoansGoOnThroughHoldsAndRestarts(t *testing.T) {
	r := lending(t)
	r.meddle("a", 60)
	r.pause(engine.PauseOptions{Targets: lang.Addresses{{Topology: "pred"}}})
	r.faults.onMeter = func(context.Context, string, *record.Traffic) error { return context.DeadlineExceeded }
	r.refuseWrites("worker_samples")
	r.faults.after(13*time.Second, func() { check(t, r.world.Restart(idA)) })
	var before time.Duration
	r.faults.after(15*time.Second, func() { before = r.reading("a").Counters.Value.Used })
	r.faults.after(25*time.Second, func() {
		if used := (r.reading("a").Counters.Value.Used - before) / 10; used < 180*time.Millisecond {
			t.Errorf("it got %s a second, and needs 210ms", used)
		}
		equal(t, r.container("a").Limit, 60)
	})
	r.watch(3, engine.WatchOptions{})
}

func TestPauseAllTurnsLoansIntoLimitsBeforeItReturns(t *testing.T) {
	r := lending(t)
	seen := map[record.Limit]bool{}
	r.faults.after(25*time.Second, func() {
		r.pause(engine.PauseOptions{All: true})
		r.meddle("c", 60)
		r.eachTick(func() { seen[r.enforced("a")] = true })
	})
	r.watch(9, engine.WatchOptions{})
	if a := r.reading("a"); len(seen) != 1 || !seen[a.Limit] || a.Limit < 270 || r.misses() > 0 || r.enforced("c") != 60 {
		t.Errorf("it had %v and is left with %s, after %d misses; c has %s", seen, a.Limit, r.misses(), r.enforced("c"))
	}
}

func TestWhenLendingEndsTheBaseIsEnough(t *testing.T) {
	for name, options := range map[string]func(*rig) engine.WatchOptions{
		"on stopping": func(*rig) engine.WatchOptions { return engine.WatchOptions{} },
		"on guard = false": func(r *rig) engine.WatchOptions {
			off, began := *r.config, r.world.Now()
			off.Quotas.Guard = false
			return engine.WatchOptions{Reload: func() (*lang.Config, error) {
				if r.world.Now().Sub(began) < 9*interval {
					return r.config, nil
				}
				return &off, nil
			}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := lending(t, stepping(1.5, 0.5))
			r.watch(11, options(r))
			if a := r.reading("a"); a.Lent.Known || a.Limit < 320 || r.misses() > 0 {
				t.Errorf("it is left with %s, lent %+v, after %d misses", a.Limit, a.Lent, r.misses())
			}
		})
	}
}

func TestALoanIsNoDriftAndStatusNamesTheLoop(t *testing.T) {
	r := lending(t, stepping(0.5, 1.5))
	var status engine.Status
	var next plan.Plan
	r.faults.after(55*time.Second, func() {
		status, next = must(r.engine().Status(r.Context(), r.config)), must(r.engine().Plan(r.Context(), r.config, plan.Options{})).Plan
	})
	r.watch(6, engine.WatchOptions{})
	equal(t, len(status.Guard.Lends), 3)
	if a := status.Topologies[0].Workers[0]; a.Drifted || a.Lent.Value < 100 || next.HasChanges() {
		t.Errorf("status has %+v, and the plan %+v", a, next.Changes)
	}
}

func TestALoanLeftByACrashIsEvidenceAndDestroyEndsIt(t *testing.T) {
	r := lending(t)
	r.planner = r.obedientPlanner
	r.apply(limits{"a": 100})
	killed := must(r.world.Runtime("gw").(providers.Lender).OpenLoan(r.Context(), r.container("a")))
	must(killed.Poll())
	check(t, killed.Set(400))

	r.observe(1)
	equal(t, r.observations("etl")[0].Workers[0].Limit, record.Some[record.Limit](400))
	must(r.destroy())
	if a := r.reading("a"); a.Limit != 1000 || a.Lent.Known {
		t.Errorf("it is left with %s, lent %+v", a.Limit, a.Lent)
	}
}
