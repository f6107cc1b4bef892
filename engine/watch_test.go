package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

func raiseOnStop(config *lang.Config) { config.Quotas.OnStop = lang.RaiseToPeak }

func TestWatchLearnsFromTheIntervalAfterItsOwnChange(t *testing.T) {
	r := newRig(t, noWarmUp)
	// A real runtime takes time to set a limit.
	r.faults.onSet = func(string, *record.Limit) error { return r.world.Sleep(t.Context(), 200*time.Millisecond) }
	r.want = limits{"a": 900}
	passes := r.watch(3, engine.WatchOptions{OnPass: func(engine.Pass) { r.want["a"] -= 100 }})
	equal(t, ofA(r, filedUnder), []record.Limit{900, 800, 700})
	equal(t, len(passes), 4)
	equal(t, len(passes[0].Observations), 0)
	equal(t, passes[1].Observations[0].Workers[0].Limit.Value, 900)
	equal(t, passes[1].Plan.Changes[0].Change.After.CPU, 800)
}

func TestWatchRestoresADriftedLimitAndJournalsOnlyChanges(t *testing.T) {
	r := newRig(t, noWarmUp)
	r.want = limits{"a": 500}
	r.faults.after(15*time.Second, func() { r.meddle("a", record.NoLimit) })
	var applies []engine.Entry
	r.watch(4, engine.WatchOptions{OnApply: func(e engine.Entry) { applies = append(applies, e) }})
	equal(t, ofA(r, filedUnder), []record.Limit{500, -1, 500, 500})
	equal(t, len(r.history()), 2)
	equal(t, summary(applies[1]), []string{"a none>500m done"})
}

func TestWatchSeesALimitThatIsChangedAndChangedBack(t *testing.T) {
	r := newRig(t)
	r.faults.after(3*time.Second, func() { r.meddle("a", 2000) })
	r.faults.after(6*time.Second, func() { r.meddle("a", 1000) })
	r.watch(2, engine.WatchOptions{})
	equal(t, ofA(r, filedUnder), []record.Limit{-1, 1000})
}

func TestADryRunRecordsButChangesNothing(t *testing.T) {
	r := newRig(t, raiseOnStop)
	r.meddle("b", 100)
	r.want, r.peak = limits{"a": 500}, limits{"a": 2000}
	passes := r.watch(2, engine.WatchOptions{DryRun: true})
	equal(t, passes[2].Plan.HasChanges(), true)
	equal(t, len(r.observations("etl")), 2)
	equal(t, len(r.adoptions()), 0)
	r.expect(limits{"a": 1000, "b": 100})
}

func TestWhatWorksBesideWatch(t *testing.T) {
	r := newRig(t)
	r.watch(1, engine.WatchOptions{OnPass: func(engine.Pass) {
		mentions(t, r.engine().Watch(t.Context(), r.config, engine.WatchOptions{For: interval}), "vrb watch")
		_, err := r.engine().Observe(t.Context(), r.config, engine.ObserveOptions{For: interval})
		mentions(t, err, "vrb watch")
		_, err = r.destroy()
		mentions(t, err, "would adopt")
		r.apply(limits{"a": 700})
		equal(t, must(r.engine().Status(t.Context(), r.config)).Guard, engine.GuardStatus{On: true, Raises: []string{idA.String(), idB.String(), idC.String()}})
	}})
	r.expect(limits{"a": 700})
}

func TestWatchOnlyRaisesWhileAnApplyRuns(t *testing.T) {
	r := newRig(t)
	r.apply(nil)
	r.want = limits{"a": 500, "b": 1200}
	unlock := must(r.store.Lock(t.Context(), state.ApplyLock, "apply", 0))
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 1000, "b": 1200})
	unlock()
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 500, "b": 1200})
}

func TestWatchClosesAnApplyThatWasCutOff(t *testing.T) {
	r := newRig(t)
	proposal := r.plan(limits{"a": 500, "b": 500, "c": 500})
	equal(t, r.killAt(7, func() { must(r.try(proposal)) }), true)
	equal(t, r.history()[0].Outcome, record.Interrupted)
	mentions(t, must(r.engine().Status(t.Context(), r.config)).Problems, "apply 1 was cut off")
	r.watch(1, engine.WatchOptions{})
	mentions(t, r.log.String(), "cut off")
	r.expect(r.want)
}

func TestReloadKeepsTheLastGoodConfiguration(t *testing.T) {
	r := newRig(t)
	r.want = limits{"c": 600}
	smaller, _, _ := strings.Cut(plant, `topology "pred"`)
	sources := []string{plant, "", "", smaller, smaller}
	passes := r.watch(len(sources), engine.WatchOptions{Reload: func() (*lang.Config, error) {
		source := sources[0]
		if sources = sources[1:]; source == "" {
			return nil, errors.New("main.vrb.hcl line 3: unclosed block")
		}
		return loadConfig(t, source), nil
	}})
	equal(t, len(passes[3].Config.Topologies), 2)
	mentions(t, passes[3].Problems, "unclosed block")
	equal(t, strings.Count(r.log.String(), "unclosed block"), 1)
	equal(t, strings.Count(r.log.String(), "reloaded"), 1)
	equal(t, len(r.observations("etl")), 5)
	equal(t, summary(r.history()[0]), []string{"c 600m>1000m done"})
	equal(t, r.openMeters, 0)
}

func TestObserveClosesItsMeters(t *testing.T) {
	r := newRig(t)
	must(r.engine().Observe(t.Context(), r.config, engine.ObserveOptions{For: interval}))
	equal(t, r.openMeters, 0)
}

func TestWatchPrunesByRetentionButNotInADryRun(t *testing.T) {
	r := newRig(t, func(c *lang.Config) { c.Quotas.Interval, c.Quotas.Retention = 20*time.Minute, time.Hour })
	check(t, r.engine().Watch(t.Context(), r.config, engine.WatchOptions{For: 3 * time.Hour, DryRun: true}))
	equal(t, len(r.observations("etl")), 9)
	check(t, r.engine().Watch(t.Context(), r.config, engine.WatchOptions{For: 3 * time.Hour}))
	equal(t, len(r.observations("etl")), 4)
	equal(t, len(r.history()), 0)
}

func TestALastingProblemDoesNotFloodTheLog(t *testing.T) {
	r := newRig(t)
	r.want = limits{"a": 500}
	r.faults.onNode = func(context.Context, string) error { return fmt.Errorf("refused at %v", r.world.Now()) }
	r.faults.after(40*interval, func() { r.faults.onNode = nil })
	r.watch(42, engine.WatchOptions{})
	equal(t, strings.Count(r.log.String(), "level=WARN"), 6)
	mentions(t, r.log.String(), "the problem is over")
	r.expect(r.want)
}

func TestAFailingChangeIsTriedLessAndLessOften(t *testing.T) {
	r := newRig(t)
	r.want = limits{"a": 500, "c": 600}
	r.faults.onSet = refuse("a")
	r.watch(24, engine.WatchOptions{})
	equal(t, len(r.history()), 6) // in passes 0, 1, 3, 7, 15 and 23
	equal(t, strings.Count(r.log.String(), "a refuses"), 1)
	r.expect(limits{"c": 600})
}

func TestWatchOutlastsAFailingPlanner(t *testing.T) {
	r := newRig(t)
	r.planner = func(*lang.Config, record.Snapshot, plan.Options) (plan.Plan, error) {
		return plan.Plan{}, errors.New("no idea")
	}
	mentions(t, r.watch(2, engine.WatchOptions{})[2].Problems, "planner: no idea")
	equal(t, len(r.observations("etl")), 2)
}

func TestWatchSetsNoLimitThatTheKernelWouldIgnore(t *testing.T) {
	r := newRig(t)
	r.want, r.faults.noCFS = limits{"a": 500}, true
	mentions(t, r.watch(1, engine.WatchOptions{})[1].Problems, "CONFIG_CFS_BANDWIDTH")
	equal(t, len(r.history()), 0)
	r.expect(untouched)
}

func TestAWatchThatCannotWriteRaisesButCutsNothing(t *testing.T) {
	for _, table := range []string{"applies", "topology_samples"} {
		r := newRig(t)
		passes := r.watch(2, engine.WatchOptions{OnPass: func(pass engine.Pass) {
			if pass.Number == 0 {
				r.refuseWrites(table)
				r.want = limits{"a": 500, "c": 1500}
			}
		}})
		mentions(t, passes[2].Problems, "disk is full")
		r.expect(limits{"a": 1000, "c": 1500})
	}
}

func TestStoppingRaisesToThePeakThoughTheContextHasEnded(t *testing.T) {
	r := newRig(t, raiseOnStop)
	r.want, r.peak = limits{"a": 600, "b": 600, "c": 600}, limits{"a": 1100, "b": 500, "c": 900}
	ctx, cancel := context.WithCancel(t.Context())
	r.faults.after(15*time.Second, func() {
		r.pause(engine.PauseOptions{Targets: lang.Addresses{{Topology: "pred"}}, All: true})
		cancel()
	})
	check(t, r.engine().Watch(ctx, r.config, engine.WatchOptions{}))
	r.expect(limits{"a": 1100, "b": 1000, "c": 600}) // b has not been seen for a week, and so goes back
	equal(t, r.history()[0].Origin, record.ByStop)
	mentions(t, r.history()[0].Changes[1].Reason.Message, "adopted with", "what its peak needs is not known")
}

func TestStoppingHoldsIfToldTo(t *testing.T) {
	r := newRig(t)
	r.peak = limits{"a": 2000}
	r.watch(1, engine.WatchOptions{})
	r.expect(untouched)
}

func TestARaiseOnStoppingThatFailsIsAnError(t *testing.T) {
	r := newRig(t, raiseOnStop)
	r.faults.after(5*time.Second, func() {
		r.faults.onNode = func(context.Context, string) error { return errors.New("connection refused") }
	})
	err := r.engine().Watch(t.Context(), r.config, engine.WatchOptions{For: interval})
	mentions(t, err, "node.gw: connection refused", "vrb pause -raise -for 0")
}

// BenchmarkWatch measures a simulated hour with the guard, a store in memory
// and a planner that costs nothing.
func BenchmarkWatch(b *testing.B) {
	r := newRig(b, func(c *lang.Config) { c.Quotas.Interval = time.Minute })
	r.store = must(state.OpenMemory(b.Context()))
	defer r.store.Close()
	for b.Loop() {
		check(b, r.engine().Watch(b.Context(), r.config, engine.WatchOptions{For: time.Hour}))
	}
}

func TestNothingExpiresJustAfterALongGap(t *testing.T) {
	r := newRig(t, func(c *lang.Config) { c.Quotas.Retention = time.Minute })
	old := record.Observation{Topology: "etl", End: r.world.Now().AddDate(-1, 0, 0), Window: interval}
	first := old // as if the clock had jumped, and watch had then started again
	first.End = r.world.Now()
	check(t, r.store.Record(t.Context(), old, first))
	var kept []bool
	r.watch(14, engine.WatchOptions{OnPass: func(engine.Pass) { kept = append(kept, r.observations("etl")[0].End.Equal(old.End)) }})
	equal(t, []bool{kept[5], kept[14]}, []bool{true, false})
}
