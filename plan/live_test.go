package plan_test

import (
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// connect gives the only node a runtime, on which every worker, in order, has
// been adopted and left with a limit. Each had 2000m at first.
func (s *scene) connect(limits ...record.Limit) {
	node := &s.config.Nodes[0]
	node.Runtime = &lang.Runtime{Kind: lang.Docker}
	s.snapshot.Hosts = map[string]record.Host{node.Name: {CPU: node.CPU}}
	s.snapshot.Live, s.snapshot.Adopted = map[lang.WorkerID]record.LiveWorker{}, nil
	for _, topology := range s.config.Topologies {
		for _, w := range topology.Workers {
			live := record.Instance{ID: w.ID.String(), Limit: limits[len(s.snapshot.Adopted)]}
			replicas := 1
			if s.replicas != nil {
				replicas = s.replicas[len(s.snapshot.Adopted)]
			}
			s.snapshot.Live[w.ID] = record.LiveWorker{Node: node.Name, Instances: slices.Repeat([]record.Instance{live}, replicas)}
			s.snapshot.Adopted = append(s.snapshot.Adopted, record.Adoption{
				Worker: w.ID, Node: node.Name, Target: w.Target, Limit: live.Limit,
				Instances: []record.Instance{{ID: live.ID, Limit: 2000}},
			})
		}
	}
}

func (o outcome) limits() (limits []record.Limit) {
	for worker := range o.Changes {
		limits = append(limits, o.limit(worker))
	}
	return limits
}

func (o outcome) does(worker int, action plan.Action) outcome {
	o.t.Helper()
	if got := o.Changes[worker].Action(); got != action {
		o.t.Errorf("the action is %s, want %s", got, action)
	}
	return o
}

func TestAdoptsAndReleases(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.connect(500)
	s.next().does(0, plan.NoOp)
	s.plan(plan.Options{Destroy: true}).does(0, plan.Delete).gives(0, 2000, 2000)

	adopted := s.snapshot.Adopted
	s.snapshot.Adopted = nil
	s.next().does(0, plan.Create).gives(0, 500, 500)

	s.snapshot.Adopted, s.config.Topologies = adopted, nil
	s.next().does(0, plan.Delete).gives(0, 2000, 2000).because(0, plan.Released, "left the configuration")
}

func TestARenamedWorkerIsNotRestored(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.connect(500)
	w := &s.config.Topologies[0].Workers[0]
	live := s.snapshot.Live[w.ID]
	w.ID.Worker = "b"
	s.snapshot.Live[w.ID] = live
	s.next().does(0, plan.Delete).gives(0, 500, 500).because(0, plan.Renamed, "topology.t.worker.b").does(1, plan.Create)
}

func TestPutsBackALimitThatHasDrifted(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(20, traffic(1000, 20), sample(1000, 300, 0))
	s.connect(1000)
	planned := s.next().limit(0)
	s.connect(planned)
	s.snapshot.Live[s.config.Topologies[0].Workers[0].ID].Instances[0].Limit = record.NoLimit
	p := s.next().does(0, plan.Update).gives(0, planned, planned)
	if drift := p.Changes[0].Drift; drift == nil || drift.Recorded != planned {
		t.Errorf("the drift is %v, want it from %s", drift, planned)
	}
}

func TestProposesNoCutSmallerThanMinSaving(t *testing.T) {
	s := newScene(t, oneWorker+`quotas { min_saving = "20%%" }`, "")
	s.observe(20, traffic(1000, 20), sample(2000, 900, 0))
	s.connect(2000)
	planned := s.fixed().limit(0)
	s.connect(planned * 115 / 100)
	s.fixed().does(0, plan.NoOp)
	s.next().does(0, plan.Update)
	s.connect(planned * 140 / 100)
	s.fixed().does(0, plan.Update)
}

func TestOptionsNarrowWhatChanges(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(20, traffic(1000, 20), sample(1000, 300, 0))
	s.connect(1000)
	all := lang.Addresses{{Topology: "t"}}
	s.plan(plan.Options{Targets: all}).does(0, plan.Update)
	s.plan(plan.Options{RaiseOnly: true, Horizon: time.Hour}).does(0, plan.NoOp)
	if _, err := plan.Make(s.config, s.snapshot, plan.Options{Targets: lang.Addresses{{Topology: "typo"}}}); err == nil {
		t.Error("a target that names nothing was accepted")
	}
}

func TestObeysPinsAndBounds(t *testing.T) {
	for attribute, want := range map[string]struct {
		limit record.Limit
		code  plan.Cause
	}{
		`cpu = "1234m"`:     {1234, plan.Pinned},
		`min_cpu = "1500m"`: {1500, plan.Bounded},
		`max_cpu = "320m"`:  {320, plan.Bounded},
	} {
		s := newScene(t, oneWorker, attribute)
		s.observe(20, traffic(1000, 20), sample(1000, 300, 0))
		s.next().gives(0, want.limit, want.limit).because(0, want.code, want.limit.String())
	}
}
