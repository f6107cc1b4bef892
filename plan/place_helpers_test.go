package plan_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// failer is what a test and a property test have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fleet is a configuration and its workers as their runtimes show them.
type fleet struct {
	t        failer
	config   *lang.Config
	snapshot record.Snapshot
	options  plan.Options
}

func loadFleet(t *testing.T, source string) *fleet {
	t.Helper()
	return newFleet(t, load(t, source))
}

func newFleet(t failer, config *lang.Config) *fleet {
	return &fleet{t: t, config: config, options: plan.Options{Horizon: config.Quotas.Horizon}, snapshot: record.Snapshot{
		Now:       time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
		Histories: map[string]record.History{},
		Hosts:     map[string]record.Host{},
		Live:      map[lang.WorkerID]record.LiveWorker{},
	}}
}

func (f *fleet) node(name string) *lang.Node {
	return &f.config.Nodes[slices.IndexFunc(f.config.Nodes, func(n lang.Node) bool { return n.Name == name })]
}

// id finds a worker by its name, which is unique in these tests.
func (f *fleet) id(name string) lang.WorkerID {
	for _, topology := range f.config.Topologies {
		for _, w := range topology.Workers {
			if w.ID.Worker == name {
				return w.ID
			}
		}
	}
	f.t.Fatalf("no worker %s", name)
	return lang.WorkerID{}
}

// run has adopted workers running on a node.
func (f *fleet) run(node string, limit record.Limit, names ...string) *fleet {
	for _, name := range names {
		w, _ := f.config.Worker(f.id(name))
		live := f.snapshot.Live[w.ID]
		if live.Node != node {
			live.Node, live.Instances = node, []record.Instance{{ID: name}}
		}
		live.Instances[0].Limit = limit
		f.snapshot.Live[w.ID] = live
		f.snapshot.Adopted = append(
			slices.DeleteFunc(f.snapshot.Adopted, func(a record.Adoption) bool { return a.Worker == w.ID }),
			record.Adoption{Worker: w.ID, Node: node, Target: w.Target, Limit: limit})
	}
	return f
}

func (f *fleet) editLive(name string, edit func(*record.LiveWorker)) {
	live := f.snapshot.Live[f.id(name)]
	edit(&live)
	f.snapshot.Live[f.id(name)] = live
}

// observe records half an hour of a topology at about a rate, with each worker at about a use.
func (f *fleet) observe(name string, rate lang.Rate, use map[string]record.Usage) {
	const intervals = 30
	topology, _ := f.config.Topology(name)
	var history record.History
	for i := range intervals {
		load := 1 - 0.02*float64(i%3)
		o := record.Observation{Topology: name, End: f.snapshot.Now.Add(time.Duration(i+1-intervals) * time.Minute), Window: time.Minute}
		o.Rate = record.Some(rate * lang.Rate(load))
		o.Latency = record.Some(record.MillisecondsOf(topology.SLO.Latency) * record.Milliseconds(0.1+0.005*math.Sin(float64(i))))
		for _, w := range topology.Workers {
			live := f.snapshot.Live[w.ID]
			o.Workers = append(o.Workers, record.WorkerSample{
				Worker: w.ID.Worker, Node: live.Node, Limit: record.Some(live.Limit()),
				Usage: record.Some(use[w.ID.Worker] * record.Usage(load)), Throttled: record.Some[lang.Share](0.02),
			})
		}
		history.Recent = append(history.Recent, o)
	}
	f.snapshot.Histories[name] = history
	f.options.Horizon = min(f.options.Horizon, intervals*time.Minute)
}

func (f *fleet) newest() *record.Observation {
	recent := f.snapshot.Histories[f.config.Topologies[0].Name].Recent
	return &recent[len(recent)-1]
}

func (f *fleet) plan() plan.Plan {
	f.t.Helper()
	p, err := plan.Make(f.config, f.snapshot, f.options)
	if err != nil {
		f.t.Fatalf("plan: %v", err)
	}
	return p
}

// apply carries a plan out. A worker that moves has only just started.
func (f *fleet) apply(p plan.Plan) {
	for _, c := range p.Changes {
		if f.run(c.Change.After.Node.Value, c.Change.After.CPU, c.Worker); c.Move != nil {
			f.snapshot.Live[c.ID()].Instances[0].Started = f.snapshot.Now
		}
	}
}

// checkSettled applies a plan, and wants the next to be empty.
func (f *fleet) checkSettled(p plan.Plan) plan.Plan {
	f.t.Helper()
	f.apply(p)
	next := f.plan()
	for _, c := range next.Changes {
		if c.Action() != plan.NoOp {
			f.t.Fatalf("after an apply, %s still changes: %+v (%s)", c.Worker, c.Change, c.Reason.Message)
		}
	}
	return next
}

// checkMoves wants exactly these moves, as in "parse:gw publish:vm".
func (f *fleet) checkMoves(want string) plan.Plan {
	f.t.Helper()
	p := f.plan()
	var moves []string
	for _, c := range p.Changes {
		if c.Move != nil {
			moves = append(moves, c.Worker+":"+c.Change.After.Node.Value)
		}
	}
	if got := strings.Join(moves, " "); got != want {
		f.t.Fatalf("moves = %q, want %q\n%+v", got, want, p)
	}
	return p
}

func changeFor(p plan.Plan, worker string) plan.ResourceChange {
	return p.Changes[slices.IndexFunc(p.Changes, func(c plan.ResourceChange) bool { return c.Worker == worker })]
}

func checkWarned(t *testing.T, p plan.Plan, text string) {
	t.Helper()
	if all := strings.Join(p.Warnings, "\n"); !strings.Contains(all, text) {
		t.Errorf("no warning says %q:\n%s", text, all)
	}
}

func checkReason(t *testing.T, c plan.ResourceChange, code plan.Cause, text string) {
	t.Helper()
	if c.Reason.Code != code || !strings.Contains(c.Reason.Message, text) {
		t.Errorf("reason of %s = %+v, want %s with %q", c.Worker, c.Reason, code, text)
	}
}
