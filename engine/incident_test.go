package engine_test

import (
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

var onlyETL = lang.Addresses{{Topology: "etl"}}

func (r *rig) pause(options engine.PauseOptions) engine.Paused {
	return must(r.engine().Pause(r.Context(), r.config, options))
}

func TestAPauseLastsThroughRestartsUntilResumed(t *testing.T) {
	r := newRig(t)
	r.want = limits{"a": 700, "c": 700}
	r.pause(engine.PauseOptions{Targets: onlyETL})
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 1000, "c": 700})

	resumed := must(r.engine().Resume(t.Context(), lang.Addresses{lang.Address(idA)}))
	equal(t, resumed.Remaining[0].Target, "topology.etl")
	equal(t, len(must(r.engine().Resume(t.Context(), nil)).Ended), 1)
	r.watch(1, engine.WatchOptions{})
	r.expect(r.want)
}

func TestAPauseForATimeEndsByItself(t *testing.T) {
	r := newRig(t)
	r.want = limits{"a": 700}
	r.pause(engine.PauseOptions{For: record.Some(15 * time.Second)})
	r.watch(3, engine.WatchOptions{})
	equal(t, ofA(r, filedUnder), []record.Limit{1000, 1000, 700})
}

func TestPausingNothingIsAnError(t *testing.T) {
	r := newRig(t)
	_, err := r.engine().Pause(t.Context(), r.config, engine.PauseOptions{Targets: lang.Addresses{{Topology: "elt"}}})
	mentions(t, err, "topology.elt")
}

func TestPauseWorksWhileAnApplyRuns(t *testing.T) {
	r := newRig(t)
	defer must(r.store.Lock(t.Context(), state.ApplyLock, "apply", 0))()
	equal(t, len(r.pause(engine.PauseOptions{}).Pauses), 1)
}

func TestPauseReturnsOnlyWhenThePassHasEnded(t *testing.T) {
	r := newRig(t)
	unlock := must(r.store.Lock(t.Context(), state.ApplyLock, "watch", 0))
	var ended atomic.Bool
	time.AfterFunc(200*time.Millisecond, func() { ended.Store(true); unlock() })
	r.pause(engine.PauseOptions{})
	equal(t, ended.Load(), true)
}

func TestRaisingForNoTimeStartsNoPauseAndEndsNone(t *testing.T) {
	r := newRig(t)
	r.peak = limits{"a": 1200, "c": 1200}
	afterACrash := engine.PauseOptions{Raise: true, For: record.Some(time.Duration(0))}
	r.pause(afterACrash)
	r.expect(untouched) // it adopts nothing

	r.apply(nil)
	r.pause(engine.PauseOptions{Targets: onlyETL, All: true})
	r.pause(afterACrash)
	r.expect(limits{"a": 1000, "c": 1200})
	equal(t, len(must(r.store.Pauses(t.Context(), r.world.Now()))), 1)

	equal(t, summary(r.pause(engine.PauseOptions{Raise: true}).Raised.Entry), []string{"a 1000m>1200m done"})
}

func TestRollbackUndoesOneApplyAndPausesItsTopologies(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 800, "c": 800})
	last := r.apply(limits{"a": 600})
	for range 2 { // a second rollback does not undo the first
		result := must(r.engine().Rollback(t.Context(), nil, 0, engine.Hooks{}))
		equal(t, result.Undoes, last.ID)
		equal(t, len(result.Paused), 1)
		r.expect(limits{"a": 800, "c": 800})
	}
	r.want = limits{"a": 600, "c": 600}
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 800, "c": 600})
}

func TestRollbackGivesEachReplicaWhatItHad(t *testing.T) {
	r := newRig(t)
	r.replicate()
	r.meddle("b", 700)
	first := r.apply(limits{"a": 500})
	r.apply(limits{"a": 400})
	must(r.engine().Rollback(t.Context(), nil, first.ID, engine.Hooks{}))
	r.expect(limits{"a": 1000, "b": 700})
}

func TestRollingBackADestroyAdoptsAgain(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 500})
	must(r.destroy())
	must(r.engine().Rollback(t.Context(), nil, 0, engine.Hooks{}))
	r.expect(limits{"a": 500})
	must(r.destroy())
	r.expect(untouched)
}

func TestARollbackThatIsDeclinedOrImpossibleChangesNothing(t *testing.T) {
	r := newRig(t)
	_, err := r.engine().Rollback(t.Context(), nil, 0, engine.Hooks{})
	mentions(t, err, "nothing to undo")
	_, err = r.engine().Rollback(t.Context(), nil, 7, engine.Hooks{})
	equal(t, errors.Is(err, state.ErrNoApply), true)

	r.apply(limits{"a": 500})
	_, err = r.engine().Rollback(t.Context(), nil, 0, engine.Hooks{Confirm: func(p plan.Plan) error {
		equal(t, p.Changes[0].Change.After.CPU, 1000)
		return errors.New("declined")
	}})
	mentions(t, err, "declined")
	r.expect(limits{"a": 500})
	equal(t, len(must(r.store.Pauses(t.Context(), r.world.Now()))), 0)
}

func TestStatus(t *testing.T) {
	r := newRig(t, noWarmUp)
	r.apply(limits{"b": 800})
	r.observe(2)
	r.meddle("a", 100)
	r.observe(1)
	r.pause(engine.PauseOptions{Targets: onlyETL})
	r.faults.missing = "c"

	status := must(r.engine().Status(t.Context(), r.config))
	etl, pred := status.Topologies[0], status.Topologies[1]
	equal(t, []int{etl.Intervals, etl.Misses, pred.Intervals, pred.Misses}, []int{3, 1, 3, 0})
	equal(t, []record.Maybe[bool]{etl.Met, pred.Met}, []record.Maybe[bool]{record.Some(false), record.Some(true)})
	a, b, c := etl.Workers[0], etl.Workers[1], pred.Workers[0]
	if a.Limit != 100 || !a.Drifted || !a.Paused || a.Throttled.Value < 0.9 || b.Drifted || !b.Adopted || c.LimitKnown || c.Paused {
		t.Errorf("workers are %+v", []engine.WorkerStatus{a, b, c})
	}
	mentions(t, string(must(json.Marshal(status))), `"watch":null`, "watch is not running", `container \"c\": not found`)
}

func TestHistoryIsNarrowedByTargetThenByCount(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 900, "c": 900})
	r.apply(limits{"a": 800, "c": 800})
	r.apply(limits{"c": 700})
	entries := must(r.engine().History(t.Context(), engine.HistoryOptions{Limit: 1, Targets: onlyETL}))
	equal(t, len(entries), 1)
	equal(t, summary(entries[0]), []string{"a 900m>800m done"})
}
