package view_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

var monday = time.Date(2026, time.December, 28, 6, 0, 0, 0, time.UTC)

func held(topology, worker string, cause plan.Cause, limit, possible record.Limit) plan.ResourceChange {
	why, values := plan.Reason{Code: cause, Message: "of " + string(cause)}, plan.Values{CPU: limit}
	return plan.ResourceChange{
		Address: "topology." + topology + ".worker." + worker, Topology: topology, Worker: worker,
		Reason: why, Hold: &why, Possible: possible, Peak: &plan.Peak{At: monday, CPU: 90},
		Change: plan.Change{Actions: [1]plan.Action{plan.NoOp}, Before: values, After: values},
	}
}

func recorded(topology string, length time.Duration, acceptedBy string) plan.Outlook {
	const week = 7 * 24 * time.Hour
	return plan.Outlook{Name: topology, SLO: 200, Statistic: "p95", Replay: &plan.Replay{
		From: monday.Add(-length), To: monday, Intervals: int(length.Minutes()), MissedBefore: 2, MissedRecorded: 2, MissedAfter: 1,
		Horizon: plan.Seconds(week.Seconds()), Coverage: 0.999, Lack: "the record covers " + view.Duration(length), AcceptedBy: acceptedBy,
	}}
}

func TestShortRecordsShareOneCommand(t *testing.T) {
	p := plan.Plan{
		Changes: []plan.ResourceChange{
			held("a", "x", plan.ShortRecord, 1000, 200), held("a", "y", plan.ShortRecord, record.NoLimit, 150),
			held("b", "x", plan.ShortRecord, 500, 400), held("c", "x", plan.SLOMissed, 500, 100),
		},
		Topologies: []plan.Outlook{recorded("a", 72*time.Hour, "3d"), recorded("b", 90*time.Minute, "90m"), recorded("c", time.Minute, "60s")},
	}
	p.Changes[0].Replicas, p.Changes[1].Replicas = 3, 2
	expect(t, func(out *terminal.Stream) { view.Plan(out, p) }, `
  # topology.c holds its limits
  # (of slo_missed)

Topology  SLO          Observed  Predicted  CPU
a         p95 ≤ 200ms  -         -          3000m + 1 with none
b         p95 ≤ 200ms  -         -          500m
c         p95 ≤ 200ms  -         -          500m

Replay of a: 2026-12-25 06:00 to 2026-12-28 06:00 UTC, 99% of the 7d horizon. The plan would have missed 1 of 4,320 intervals; the present limits missed 2.
Replay of b: 2026-12-28 04:30 to 06:00 UTC, 99% of the 7d horizon. The plan would have missed 1 of 90 intervals; the present limits missed 2.
Replay of c: 2026-12-28 05:59 to 06:00 UTC, 99% of the 7d horizon. The plan would have missed 1 of 1 interval; the present limits missed 2.

Not cut yet: in a, the record covers 3d.
Not cut yet: in b, the record covers 1h30m.

  Worker  Limit  Possible                   Peak
  a/x     1000m  200m (each of 3 replicas)  90m at 2026-12-28 06:00 UTC
  a/y     none   150m (each of 2 replicas)  90m at 2026-12-28 06:00 UTC
  b/x     500m   400m                       90m at 2026-12-28 06:00 UTC

The record so far would save 2500m of 3500m (71%) and hold 1 worker with no limit to 300m in all.
Record more with "vrb watch -dry-run", or from Prometheus with "vrb observe -since". Or accept the shorter record (apply and export take the same flag):

  vrb plan -horizon=90m

Those limits hold only what that record shows: a nightly job or a busier day could break the SLO. Workers with a longer record then lose their earlier peaks too, so name only the others with -target.

No changes. Nothing is cut while a topology is in trouble, for the reasons given.
`)
}

func TestNoCommandIsOfferedThatWouldCutNothing(t *testing.T) {
	for name, c := range map[string]struct {
		possible   record.Limit
		acceptedBy string
	}{"nothing to cut": {record.NoLimit, "10m"}, "no horizon": {100, ""}} {
		d := view.DeferralOf(plan.Plan{
			Changes:    []plan.ResourceChange{held("a", "x", plan.ShortRecord, 500, c.possible)},
			Topologies: []plan.Outlook{recorded("a", 10*time.Minute, c.acceptedBy)},
		})
		if d == nil || d.Command != "" || d.Risk != "" {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestTroubleIsToldInPlanAndStatus(t *testing.T) {
	for cause, label := range map[plan.Cause]string{
		plan.SLOMissed: "SLO missed", plan.Draining: "draining a backlog", plan.BacklogGrowing: "backlog growing",
		plan.FailuresRising: "failures rising", plan.CPUNotTheCause: "SLO missed (CPU is not the cause)",
	} {
		c := held("a", "x", cause, 500, record.NoLimit)
		c.Reason = plan.Reason{Code: plan.Settled}
		var text strings.Builder
		out, _ := terminal.NewStreams(&text, &text)
		view.Plan(out, plan.Plan{Changes: []plan.ResourceChange{c}})
		view.Status(out, engine.Status{Topologies: []engine.TopologyStatus{{Workers: []engine.WorkerStatus{{Hold: c.Hold}}}}})
		for _, want := range []string{"# (of " + string(cause) + ")", "No changes. Nothing is cut while", "no cuts: " + label + "\n"} {
			if !strings.Contains(text.String(), want) {
				t.Errorf("%q is not in:\n%s", want, &text)
			}
		}
	}
}
