package view_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

func expect(t *testing.T, draw func(*terminal.Stream), want string) {
	t.Helper()
	var text strings.Builder
	out, _ := terminal.NewStreams(&text, &text)
	draw(out)
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), text.String()); diff != "" {
		t.Error(diff)
	}
}

func change(worker string, action plan.Action, from string, after record.Limit, move *plan.Move) plan.ResourceChange {
	return plan.ResourceChange{
		Address: "topology.t.worker." + worker, Topology: "t", Worker: worker, Move: move,
		Change: plan.Change{
			Actions: [1]plan.Action{action},
			Before:  plan.Values{Node: record.Maybe[string]{Value: from, Known: from != ""}, CPU: 500},
			After:   plan.Values{Node: record.Some("gw"), CPU: after},
		},
	}
}

func TestPlanOfMoves(t *testing.T) {
	p := plan.Plan{
		Changes: []plan.ResourceChange{
			change("a", plan.Create, "vm", 900, &plan.Move{Migration: lang.PauseAndResume, Downtime: 2.44}),
			change("b", plan.Update, "vm", 500, &plan.Move{Migration: lang.ParallelTrack, Downtime: 0.04}),
			change("c", plan.Update, "vm", 500, &plan.Move{Failover: true}),
		},
		QoS: &plan.QoSChange{
			Before: &plan.QoS{ResponseTime: 20, WANTraffic: 999_900, MonthlyCost: 5200, Score: 0.62},
			After:  &plan.QoS{ResponseTime: 25, WANTraffic: 0, MonthlyCost: 0.8, Downtime: 2.48, Score: 0.11},
		},
	}
	expect(t, func(out *terminal.Stream) { view.Plan(out, p) }, `
  # topology.t.worker.a will be adopted, moved and resized
  + worker "a" {
      ~ node = "vm" -> "gw" # pause-and-resume, down for about 2.4s
      ~ cpu = "500m" -> "900m"
    }

  # topology.t.worker.b will be moved
  ~ worker "b" {
      ~ node = "vm" -> "gw" # parallel-track, down for about 40ms; events may be handled twice
        cpu = "500m"
    }

  # topology.t.worker.c will be moved
  ~ worker "c" {
      ~ node = "vm" -> "gw" # failover: it starts without its state
        cpu = "500m"
    }

Placement (modelled)  Before  After  Change
Response time         20ms    25ms   +25%
WAN traffic           1MB/s   0B/s   -100%
Cost per month        $5,200  $0.80  -99%
Downtime              0s      2.5s
Score                 0.620   0.110  -82%

Plan: 1 to add, 2 to change, 0 to destroy.
`)
}

func TestPlanOfAFirstPlacement(t *testing.T) {
	p := plan.Plan{
		Changes: []plan.ResourceChange{change("a", plan.Create, "", 500, nil)},
		QoS:     &plan.QoSChange{After: &plan.QoS{ResponseTime: 1500, WANTraffic: 42_000, Score: 0.5}},
	}
	expect(t, func(out *terminal.Stream) { view.Plan(out, p) }, `
  # topology.t.worker.a will be adopted and placed
  + worker "a" {
      ~ node = none -> "gw"
        cpu = "500m"
    }

Placement (modelled)  Before  After   Change
Response time         -       1.5s
WAN traffic           -       42kB/s
Cost per month        -       $0
Downtime              -       0s
Score                 -       0.500

Plan: 1 to add, 0 to change, 0 to destroy.
`)
}
