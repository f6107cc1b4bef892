package engine_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

var untouched = limits{"a": 1000, "b": 1000, "c": 1000}

func TestApplyCutsBeforeItRaisesAndDestroyRestores(t *testing.T) {
	r := newRig(t)
	want := limits{"a": 1500, "b": 1000, "c": 400}
	proposal := r.plan(want)
	equal(t, must(r.store.IsEmpty(t.Context())), true)

	applied := must(r.try(proposal))
	equal(t, summary(applied.Entry), []string{"c 1000m>400m done", "a 1000m>1500m done", "b 1000m>1000m done"})
	equal(t, r.history(), []engine.Entry{applied.Entry})
	r.expect(want)

	equal(t, r.plan(want).Plan.HasChanges(), false)
	equal(t, r.apply(want).ID, 0)
	equal(t, len(r.history()), 1)

	equal(t, must(r.destroy()).Origin, record.ByDestroy)
	r.expect(untouched)
	equal(t, len(r.adoptions()), 0)
}

func TestAStepIsJournalledBeforeItIsTaken(t *testing.T) {
	r := newRig(t)
	var steps []record.Step
	r.faults.onSet = func(string, *record.Limit) error {
		steps = must(r.store.OpenApplies(t.Context()))[0].Changes[0].Steps
		equal(t, r.adoptions()[0].Instances[0].Limit, 1000)
		equal(t, r.history()[0].Outcome, engine.Running)
		return nil
	}
	r.apply(limits{"a": 500})
	if len(steps) != 1 || !steps[0].IsOpen() || steps[0].Instance.Limit != 1000 || steps[0].Limit != 500 {
		t.Errorf("the journal had %+v", steps)
	}
}

func TestNoStepIsTakenThatCannotBeJournalled(t *testing.T) {
	for _, table := range []string{"applies", "instances", "steps"} {
		r := newRig(t)
		r.refuseWrites(table)
		_, err := r.try(r.plan(limits{"a": 500, "c": 1500}))
		mentions(t, err, "disk is full")
		r.expect(untouched)
	}
}

func TestEveryReplicaIsSetAndGetsItsOwnLimitBack(t *testing.T) {
	r := newRig(t)
	r.replicate()
	r.meddle("b", 700)
	r.apply(limits{"a": 500})
	r.expect(limits{"a": 500, "b": 500})
	must(r.destroy())
	r.expect(limits{"a": 1000, "b": 700})
}

func TestAdoptingAloneChangesNoReplica(t *testing.T) {
	r := newRig(t)
	r.replicate()
	r.meddle("b", 700)
	r.apply(nil)
	r.expect(limits{"a": 1000, "b": 700})
}

func TestARedeployedContainersLimitIsTheOneToRestore(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 500})
	r.redeploy("a", 800)
	r.apply(limits{"a": 500})
	must(r.destroy())
	r.expect(limits{"a": 800})
}

func TestAStoppedContainerGetsItsLimitBack(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 500})
	r.faults.missing = "a"
	mentions(t, must(r.destroy()).Changes[0].Error, "could not be confirmed")
	r.expect(untouched)
	equal(t, len(r.adoptions()), 0)
}

func TestAWorkerIsReleasedAfterItsNodeHasLeftTheConfiguration(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 500})
	r.config = &lang.Config{Quotas: r.config.Quotas}
	r.apply(nil)
	r.expect(untouched)
}

func TestARenamedWorkerKeepsItsLimitAndTheOneToRestore(t *testing.T) {
	r := newRig(t)
	r.apply(limits{"a": 500})
	r.config.Topologies[0].Workers[0].ID.Worker = "a2"
	r.apply(nil)
	r.expect(limits{"a": 500})
	must(r.destroy())
	r.expect(untouched)
}

func TestARetargetedWorkerLeavesItsFormerContainerAsItWas(t *testing.T) {
	r := newRig(t)
	etl := &r.config.Topologies[0]
	etl.Workers = etl.Workers[:1]
	r.apply(limits{"a": 500})
	etl.Workers[0].Target.Name = "b"
	r.apply(limits{"a": 500})
	r.expect(limits{"a": 1000, "b": 500})
	must(r.destroy())
	r.expect(untouched)
}

func TestRoundingBySystemdIsAccepted(t *testing.T) {
	r := newRig(t)
	r.faults.onSet = func(_ string, limit *record.Limit) error {
		*limit = (*limit + 9) / 10 * 10
		return nil
	}
	r.apply(limits{"a": 1234})
	r.expect(limits{"a": 1240})
	equal(t, r.plan(limits{"a": 1234}).Plan.HasChanges(), false)
}

func TestALimitThatDoesNotTakeIsNoSuccess(t *testing.T) {
	r := newRig(t)
	r.meddle("a", record.NoLimit)
	r.apply(limits{"a": 600})
	r.faults.onSet = func(_ string, limit *record.Limit) error {
		*limit = 600
		return nil
	}
	_, err := r.try(r.plan(limits{"a": 700}))
	mentions(t, err, "set to 700m but reads back as 600m")
	_, err = r.engine().Rollback(t.Context(), nil, 1, engine.Hooks{})
	mentions(t, err, "cannot be lifted")
	_, err = r.destroy()
	mentions(t, err, "cannot be lifted", "stays adopted")
	equal(t, len(r.adoptions()), 1)
	equal(t, r.adoptions()[0].Limit, 600)
}

func TestAKernelWithoutBandwidthControlFailsFirst(t *testing.T) {
	r := newRig(t)
	r.faults.noCFS = true
	_, err := r.try(r.plan(limits{"a": 500}))
	mentions(t, err, `node "gw"`, "CONFIG_CFS_BANDWIDTH")
	r.expect(untouched)
	equal(t, must(r.store.IsEmpty(t.Context())), true)
}

func TestAnUnconnectedNodeRefuses(t *testing.T) {
	r := newRig(t)
	proposal := r.plan(limits{"a": 500})
	r.config.Nodes[0].Runtime = nil
	proposal.Digest = r.config.Digest()
	_, err := r.try(proposal)
	mentions(t, err, `node "gw", which has no runtime`)
}

func TestAFailureStopsNoOtherChange(t *testing.T) {
	r := newRig(t)
	r.faults.onSet = refuse("a")
	applied, err := r.try(r.plan(limits{"a": 500, "c": 1500}))
	mentions(t, err, "1 of 3 changes", "topology.etl.worker.a: a refuses")
	equal(t, applied.Outcome, record.Failed)
	r.expect(limits{"a": 1000, "c": 1500})
}

func TestARaiseThatNeededAFailedCutIsSkipped(t *testing.T) {
	r := newRig(t)
	r.faults.onSet = refuse("a")
	_, err := r.try(r.plan(limits{"a": 500, "c": 2500}))
	mentions(t, err, "no room")
	r.expect(untouched)
}

func TestATopologyWithAMissingContainerHolds(t *testing.T) {
	r := newRig(t)
	proposal := r.plan(limits{"a": 500, "b": 500, "c": 500})
	r.faults.missing = "a"
	_, err := r.try(proposal)
	mentions(t, err, `container "a": not found`)
	r.expect(limits{"a": 1000, "b": 1000, "c": 500})
}

func TestALimitChangedDuringTheApplyIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.faults.onSet = func(string, *record.Limit) error {
		r.meddle("c", 2000)
		return nil
	}
	_, err := r.try(r.plan(limits{"a": 500, "c": 500}))
	mentions(t, err, "from 1000m to 2000m")
	r.expect(limits{"a": 500, "c": 2000})
}

func TestConfirmIsAskedAndTheChecksAreMadeAgain(t *testing.T) {
	r := newRig(t)
	answer := func(confirm func(plan.Plan) error) error {
		_, err := r.engine().Apply(t.Context(), r.config, r.plan(limits{"a": 500}), engine.ApplyOptions{Hooks: engine.Hooks{Confirm: confirm}})
		return err
	}
	mentions(t, answer(func(plan.Plan) error { return errors.New("declined") }), "declined")
	r.expect(untouched)
	mentions(t, answer(func(plan.Plan) error { r.meddle("a", 900); return nil }), "stale")
	r.expect(limits{"a": 900})
}

func TestCancellingEndsTheChangeUnderWay(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	r.faults.onSet = func(string, *record.Limit) error { cancel(); return nil }
	applied, err := r.engine().Apply(ctx, r.config, r.plan(limits{"a": 500, "b": 500, "c": 500}), engine.ApplyOptions{})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, summary(applied.Entry), []string{"a 1000m>500m done", "b 1000m>500m skipped", "c 1000m>500m skipped"})
	equal(t, summary(r.history()[0]), summary(applied.Entry))
}

func TestApplyNamesTheHolderOfTheLockButWaitsForWatch(t *testing.T) {
	r := newRig(t)
	unlock := must(r.store.Lock(t.Context(), state.ApplyLock, "rollback", 0))
	_, err := r.try(r.plan(limits{"a": 500}))
	mentions(t, err, "vrb rollback")
	unlock()

	time.AfterFunc(200*time.Millisecond, must(r.store.Lock(t.Context(), state.ApplyLock, "watch", 0)))
	r.apply(limits{"a": 500})
}

// killAt runs a command, and ends it at its nth call to the clock or a runtime.
// The engine looks at the clock for every write to the journal, and defers
// nothing but its unlocking.
func (r *rig) killAt(n int, command func()) (killed bool) {
	type signal struct{}
	r.faults.onCall = func() {
		if n--; n == 0 {
			panic(signal{})
		}
	}
	defer func() {
		r.faults.onCall = nil
		if cause := recover(); cause != nil {
			if _, killed = cause.(signal); !killed {
				panic(cause)
			}
		}
	}()
	command()
	return false
}

func TestAnApplyKilledAtAnyPointLosesNothing(t *testing.T) {
	want := limits{"a": 500, "c": 1500}
	cutOff := 0
	for n := 1; ; n++ {
		r := newRig(t)
		r.replicate()
		proposal := r.plan(want)
		if !r.killAt(n, func() { must(r.try(proposal)) }) {
			break
		}
		open := len(must(r.store.OpenApplies(t.Context())))
		cutOff += open
		reached := map[string]bool{"a": r.container("b").Limit == 500, "c": r.container("c").Limit == 1500}
		next := r.plan(want)
		equal(t, len(next.Plan.Warnings), open)
		for _, change := range next.Plan.Changes {
			equal(t, change.Action() == plan.NoOp, reached[change.Worker])
		}

		applied := must(r.try(next))
		equal(t, len(applied.Recovered), open)
		for _, entry := range applied.Recovered {
			for _, change := range entry.Changes {
				equal(t, change.Outcome == record.Done, reached[change.Worker])
			}
		}
		r.expect(limits{"a": 500, "b": 500, "c": 1500})
		for _, adoption := range r.adoptions() {
			equal(t, adoption.Limit, want[adoption.Worker.Worker])
		}
		must(r.destroy())
		r.expect(untouched)
	}
	if cutOff < 12 {
		t.Errorf("only %d kills fell within the apply, which has 3 steps with 4 points each", cutOff)
	}
}

func TestADestroyKilledAtAnyPointCanBeFinished(t *testing.T) {
	for n := 1; ; n++ {
		r := newRig(t)
		r.replicate()
		r.apply(limits{"a": 500, "c": 1500})
		if !r.killAt(n, func() { must(r.destroy()) }) {
			equal(t, n > 12, true)
			break
		}
		must(r.destroy())
		r.expect(untouched)
		equal(t, len(r.adoptions()), 0)
		equal(t, slices.ContainsFunc(must(r.store.Applies(t.Context(), 0)), record.Apply.IsOpen), false)
	}
}

func TestALimitThatIsSetWithNoReplyIsDone(t *testing.T) {
	r := newRig(t)
	r.faults.onSet = func(name string, limit *record.Limit) error {
		r.meddle(name, *limit)
		return errDown
	}
	equal(t, summary(r.apply(limits{"a": 500}).Entry)[0], "a 1000m>500m done")
}

func TestParallelRaisesShareWhatAFailedCutHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.config.Nodes[0].Runtime = &lang.Runtime{Kind: lang.Kubernetes}
		r.faults.onSet = func(name string, limit *record.Limit) error {
			time.Sleep(time.Second) // as for a kubelet
			return refuse("b")(name, limit)
		}
		_, err := r.try(r.plan(limits{"a": 1800, "b": 400, "c": 1800}))
		mentions(t, err, "no room")
		equal(t, r.container("a").Limit+r.container("c").Limit, 2800)

		began := time.Now()
		r.apply(limits{"a": 500, "c": 500})
		equal(t, time.Since(began), time.Second)
	})
}
