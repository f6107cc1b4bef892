package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// These tests follow a doubtful reading from the meter, through the state, to
// the real planner.

// distort edits what the meter of topology etl reports from now on.
func (r *rig) distort(edit func(*record.Traffic)) {
	r.faults.onMeter = func(_ context.Context, topology string, traffic *record.Traffic) error {
		if topology == "etl" {
			edit(traffic)
		}
		return nil
	}
}

func (r *rig) planAfter(observing time.Duration) engine.Proposal {
	must(r.engine().Observe(r.Context(), r.config, engine.ObserveOptions{For: observing}))
	return must(r.engine().Plan(r.Context(), r.config, plan.Options{}))
}

func TestADoubtfulReadingCutsNothingAndIsNotCalledMet(t *testing.T) {
	ms := record.Some[record.Milliseconds]
	for why, edit := range map[string]func(*record.Traffic){
		"no rate":              func(traffic *record.Traffic) { *traffic = record.Traffic{} },
		"an edge at the SLO":   func(traffic *record.Traffic) { traffic.Latency, traffic.AtLeast = ms(100), true },
		"is the mean":          func(traffic *record.Traffic) { traffic.Latency, traffic.Percentile = ms(80), record.Some(lang.Mean) },
		"counts only the rest": func(traffic *record.Traffic) { traffic.Latency, traffic.Failures = ms(90), record.Some[lang.Rate](160) },
	} {
		t.Run(why, func(t *testing.T) {
			r := withRealPlanner(t)
			r.planAfter(5 * time.Minute)
			r.distort(edit)
			proposal := r.planAfter(time.Minute)
			mentions(t, proposal.Plan.Changes[0].Reason.Message, why)
			must(r.try(proposal))
			r.expect(limits{"a": 1000, "b": 1000})
			equal(t, r.container("c").Limit.Below(1000), true) // its own readings are sound

			status := must(r.engine().Status(t.Context(), r.config))
			equal(t, status.Topologies[0].Met.Or(false), false)
			equal(t, status.Topologies[1].Met, record.Some(true))
		})
	}
}

func TestALatencyThatLooksBackPastARaiseBringsNoSecondRaise(t *testing.T) {
	r := withRealPlanner(t, noWarmUp)
	r.meddle("a", 230)
	r.distort(func(traffic *record.Traffic) {
		traffic.Latency, traffic.LatencyWindow = record.Some[record.Milliseconds](400), 5*time.Minute
	})
	must(r.try(r.planAfter(6 * time.Minute)))
	equal(t, r.container("a").Limit > 230, true)

	waiting := r.planAfter(2 * time.Minute).Plan.Changes[0]
	equal(t, waiting.Action(), plan.NoOp)
	equal(t, waiting.Reason.Code, plan.Waiting)
	equal(t, r.planAfter(5 * time.Minute).Plan.Changes[0].Reason.Code == plan.Waiting, false)
}
