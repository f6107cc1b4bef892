package drive

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/peer"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/scenario"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func deploy(t *testing.T, name string) *plant.Plant {
	t.Helper()
	found, err := scenario.Named(name)
	check(t, err)
	config, err := found[0].Config(1, "")
	check(t, err)
	p, err := plant.New(t.Context(), config, func() {})
	check(t, err)
	return p
}

func bases(interval plant.Interval) (total float64) {
	for _, worker := range interval.Workers {
		total += worker.Limit
	}
	return total
}

func TestLimitsAreChargedForAsLongAsTheyLast(t *testing.T) {
	t.Chdir("../..")
	p := deploy(t, "steady")
	flow := p.Flows[0]
	check(t, p.Sleep(t.Context(), 75*time.Second))
	check(t, p.SetLimit(t.Context(), flow.Topology.Workers[0].ID, 200))
	check(t, p.Sleep(t.Context(), 45*time.Second))
	if first, second := flow.Intervals[0], flow.Intervals[1]; first.CPU() != 3000 || first.Missed || math.Abs(second.CPU()-2400) > 2 || !second.Missed {
		t.Errorf("recorded %+v", flow.Intervals)
	}
}

func TestLoansAreChargedAndAreNotLimits(t *testing.T) {
	t.Chdir("../..")
	p := deploy(t, "steady")
	workers, err := p.Read(t.Context(), p.Flows[0].Topology.Workers[0])
	check(t, err)
	loan, err := p.Runtime().(providers.Lender).OpenLoan(t.Context(), workers[0].Instance)
	check(t, err)
	defer p.Every(45*time.Second, func() { check(t, loan.Set(1400)) })()
	check(t, p.Sleep(t.Context(), time.Minute))
	if got := p.Flows[0].Intervals[0]; got.CPU() != 3100 || bases(got) != 3000 {
		t.Errorf("recorded %+v", got)
	}
}

func TestAPlannerIsNotToldTheTruth(t *testing.T) {
	t.Chdir("../..")
	p, plans := deploy(t, "hard-shift"), 0
	spy := func(config *lang.Config, _ record.Snapshot, _ plan.Options) (plan.Plan, error) {
		topology := config.Topologies[0]
		if plans++; len(topology.Graph.Operators) > 0 || topology.Simulation.Load.Shape != "" || topology.Workers[0].Simulation != (lang.WorkerSimulation{}) {
			t.Errorf("the planner was given %+v", topology)
		}
		return plan.Plan{}, nil
	}
	check(t, Watch{Planner: spy, Quotas: p.Visible.Quotas}.Control(t.Context(), p, 2*time.Minute))
	if plans != 3 {
		t.Errorf("planned %d times, want at the start and after each minute", plans)
	}
}

// rounded drops the nanoseconds by which a crowded node's shares depend on where a sleep ends.
func rounded(intervals []plant.Interval) []plant.Interval {
	for _, interval := range intervals {
		for i := range interval.Workers {
			w := &interval.Workers[i]
			w.Charged, w.Usage = math.Round(100*w.Charged)/100, math.Round(100*w.Usage)/100
		}
	}
	return intervals
}

func TestTheShortcutChangesNoResult(t *testing.T) {
	t.Chdir("../..")
	for name, length := range map[string]time.Duration{"autothrottle-0.1": 2 * time.Minute, "hill-200m": 12 * time.Minute, "utilisation-0.8": 8 * time.Minute} {
		found, err := peer.Named(name)
		check(t, err)
		long, short := deploy(t, "gateway-steady"), deploy(t, "gateway-steady")
		quotas := found[0].Quotas(long.Visible.Quotas)
		check(t, Watch{found[0].Planner(nil), quotas}.Control(t.Context(), long, length))
		check(t, Shortcut{found[0].Planner(nil), quotas}.Control(t.Context(), short, length))
		for i, flow := range long.Flows {
			if !reflect.DeepEqual(rounded(flow.Intervals), rounded(short.Flows[i].Intervals)) {
				t.Errorf("%s: the engine gave\n%+v\nand the shortcut\n%+v", name, flow.Intervals, short.Flows[i].Intervals)
			}
			if first, last := flow.Intervals[0], flow.Intervals[len(flow.Intervals)-1]; bases(first) == bases(last) {
				t.Errorf("%s changed no limit", name)
			}
		}
	}
}

func TestStormAddsAWorkerOnlyWhileMissing(t *testing.T) {
	t.Chdir("../..")
	p := deploy(t, "static-400")
	check(t, Storm{}.Control(t.Context(), p, 62*time.Minute))
	minutes := p.Flows[0].Intervals
	before, during, after, last := minutes[29], minutes[30], minutes[31], minutes[61]
	if bases(before) != 1200 || !before.Missed || bases(after) != 1600 || after.Workers[1].Limit != 800 {
		t.Errorf("before the rebalance %+v, and after it %+v", before, after)
	}
	if during.Backlog.Value <= before.Backlog.Value {
		t.Errorf("the pause took the backlog from %v to %v", before.Backlog, during.Backlog)
	}
	if grew := bases(last) > 1600; grew != minutes[59].Missed {
		t.Errorf("at the second half hour %+v, then %+v", minutes[59], last)
	}
}
