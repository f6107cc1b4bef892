package plan_test

import (
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const crowd = `
node "n" {
  cpu = "4"
  runtime "cgroup" {}
}
topology "high" {
  priority = 1
  slo { latency = "200ms" }
  worker "a" { cgroup = "/a" }
  worker "b" { cgroup = "/b" }
}
topology "low" {
  slo { latency = "200ms" }
  worker "c" { cgroup = "/c" }
}`

// newCrowd has workers with no limit, in the given cgroups.
func newCrowd(t *testing.T, parents ...string) *scene {
	s := newScene(t, crowd)
	s.snapshot.Live = map[lang.WorkerID]record.LiveWorker{}
	for i, id := range []lang.WorkerID{{Topology: "high", Worker: "a"}, {Topology: "high", Worker: "b"}, {Topology: "low", Worker: "c"}} {
		instance := record.Instance{ID: id.Worker, Parent: parents[i], Weighting: record.Weighting{Weight: record.DefaultWeight}}
		s.snapshot.Live[id] = record.LiveWorker{Node: "n", Instances: []record.Instance{instance}}
	}
	return s
}

func (o outcome) weighs(want ...record.Weight) {
	o.t.Helper()
	for i, c := range o.Changes {
		if got := c.Change.After.Weight; got != want[i] {
			o.t.Errorf("%s gets a weight of %d, want %d", c.Address, got, want[i])
		}
	}
}

func TestWeightsFollowPriorityAndThenUsualUse(t *testing.T) {
	s := newCrowd(t, "/", "/", "/")
	s.weekly().weighs(10000, 10000, 100)
	s.observe(9, traffic(100, 20), sample(record.NoLimit, 200, 0), sample(record.NoLimit, 100, 0))
	s.observe(1, traffic(100, 20), sample(record.NoLimit, 900, 0), sample(record.NoLimit, 100, 0))
	s.weekly().weighs(10000, 10000, 100)
	s.observe(5, traffic(100, 20), sample(record.NoLimit, 900, 0), sample(record.NoLimit, 100, 0))
	s.weekly().weighs(10000, 5000, 100)
}

func TestOnlySomeHoldsStopWeights(t *testing.T) {
	for kind, want := range map[record.HoldKind]record.Weight{
		record.Paused: 10000, record.Unobserved: 10000, record.PausedAll: 100, record.Moving: 100, record.Unrecorded: 100,
	} {
		s := newCrowd(t, "/", "/", "/")
		s.snapshot.Holds = []record.Hold{{Target: lang.Address{Topology: "high"}, Kind: kind}}
		s.next().weighs(want, want, 100)
	}
	newCrowd(t, "/", "/", "/").plan(plan.Options{RaiseOnly: true}).weighs(100, 100, 100)
}

func TestWorkersWithDifferentParentsAreWarnedOf(t *testing.T) {
	newCrowd(t, "/x", "/x", "/y").weekly().warns("topology.high.worker.a is in /x, topology.low.worker.c is in /y. Give the workers one parent")
	if warnings := newCrowd(t, "/x", "/x", "/x").weekly().Warnings; len(warnings) > 0 {
		t.Errorf("siblings give %q", warnings)
	}
}
