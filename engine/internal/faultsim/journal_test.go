package faultsim

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// checkJournalled finds the step that was written for a call, and gives who took it.
func (p *process) checkJournalled(e effect, w lang.Worker, raises bool) record.Origin {
	matches := func(s record.Step) bool {
		return s.Kind == e.kind && s.Node == e.node && s.Instance.Name == e.container && (e.limit == record.NoLimit || s.Limit == e.limit)
	}
	for _, apply := range slices.Backward(must(p.store.OpenApplies(context.Background()))) {
		for _, c := range apply.Changes {
			if n := len(c.Steps); c.IsOpen() && n > 0 && c.Steps[n-1].IsOpen() && matches(c.Steps[n-1]) {
				p.require(journalled, c.Worker == w.ID && c.ReasonCode != "" && c.Reason != "", "the change to %s has no reason", w.ID)
				p.taken[apply.ID] = append(p.taken[apply.ID], c.Steps[n-1].ID)
				return apply.Origin
			}
		}
	}
	late := slices.ContainsFunc(must(p.store.LooseEnds(context.Background())), func(end record.LooseEnd) bool { return matches(end.Step) })
	if raises && !late {
		p.raised = append(p.raised, earlyRaise{e, p.age(), !p.isRecorded(e.container)})
		return ""
	}
	spares := p.failedWrites > 0 && (e.kind == "resume" || e.kind == "start")
	p.require(journalled, late || spares, "no step was written for the %s of %s on %s", e.kind, e.container, e.node)
	p.count(looseEndTaken, late)
	p.count(unjournalled, !late)
	return ""
}

// checkAtRest is for the moments between applies.
func (t *trial) checkAtRest() {
	t.look()
	t.checkOnePlace()
	for id, steps := range t.taken {
		if apply := must(t.store.Apply(context.Background(), id)); !apply.IsOpen() {
			t.audit(apply, steps)
			delete(t.taken, id)
		}
	}
}

// audit compares the outcomes in a closed apply with the steps that took effect.
func (t *trial) audit(apply record.Apply, taken []int64) {
	for _, c := range apply.Changes {
		tookEffect := func(kind record.StepKind) bool {
			return slices.ContainsFunc(c.Steps, func(s record.Step) bool { return s.Kind == kind && slices.Contains(taken, s.ID) })
		}
		t.require(journalled, !c.IsOpen() && (c.Outcome != record.Skipped || len(c.Steps) == 0), "apply %d leaves %s %q", apply.ID, c.Worker, c.Outcome)
		if c.Kind != record.Move {
			continue
		}
		t.count(moveUndone, c.Outcome == record.Undone)
		if c.Outcome == record.Done {
			t.require(journalled, tookEffect("start"), "apply %d calls a move of %s done that started no copy", apply.ID, c.Worker)
			t.count(failedOver, !tookEffect("stop"))
			t.count(movedByPause, tookEffect("copy"))
			t.count(movedInParallel, tookEffect("stop") && !tookEffect("copy"))
		}
	}
}

// earlyRaise is one that was made before it was journalled.
type earlyRaise struct {
	effect
	at         time.Duration
	unrecorded bool // the state had no first limit for its container
}

// checkRaisesJournalled excuses a raise only if its process has died, or a write has failed, since.
func (p *process) checkRaisesJournalled(patience time.Duration) {
	if len(p.raised) == 0 {
		return
	}
	const recent = 50
	var steps []record.Step
	for _, apply := range must(p.store.Applies(context.Background(), recent)) {
		for _, c := range apply.Changes {
			steps = append(steps, c.Steps...)
		}
	}
	p.raised = slices.DeleteFunc(p.raised, func(r earlyRaise) bool {
		written := slices.ContainsFunc(steps, func(s record.Step) bool {
			return s.Node == r.node && s.Instance.Name == r.container && s.Limit == r.limit
		})
		if !written && p.age()-r.at < patience {
			return false
		}
		p.require(journalled, written || p.isDead() || p.lastFailedWrite >= r.at, "the raise of %s to %s was never written", r.container, r.limit)
		p.count(unjournalled, !written)
		if !written && r.unrecorded { // the limit that it came with is only in memory, and may die with the process
			p.truth.own[r.container] = append(p.truth.own[r.container], r.limit)
		}
		return true
	})
}

func (t *trial) isRecorded(container string) bool {
	return slices.ContainsFunc(must(t.store.Adoptions(context.Background())), func(a record.Adoption) bool {
		return slices.ContainsFunc(a.Instances, func(in record.Instance) bool { return in.Name == container })
	})
}
