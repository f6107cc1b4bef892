package plan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// arbitrary is a connected node whose topologies have seen anything at all. It
// starts within its capacity.
func arbitrary(t testing.TB, random *rand.Rand) *scene {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var hcl strings.Builder
	fmt.Fprintf(&hcl, "quotas {\n%s\n%s\n}\n", oneOf("", `step = "50m"`, `step = "1m"`), oneOf("", "", `cut_delay = "5m"`, `algorithm = "vrebalance"`))
	var limits []record.Limit
	var replicas []int
	for topology := range 1 + random.IntN(3) {
		fmt.Fprintf(&hcl, "topology \"t%d\" {\npriority = %d\nslo { latency = \"200ms\" }\n", topology, random.IntN(2))
		for worker := range 1 + random.IntN(3) {
			fmt.Fprintf(&hcl, "worker \"w%d\" { %s }\n", worker, oneOf("", "", `min_cpu = "130m"`, `max_cpu = "705m"`, `cpu = "255m"`))
			limits, replicas = append(limits, record.Limit(130+10*random.IntN(20))), append(replicas, max(random.IntN(6)-2, 1))
		}
		hcl.WriteString("}\n")
	}
	var cpu int
	for _, n := range replicas {
		cpu += n * (330 + random.IntN(400))
	}
	fmt.Fprintf(&hcl, "node \"n\" { cpu = \"%dm\" }\n", cpu)
	s := newScene(t, "%s", hcl.String())
	s.replicas = replicas
	s.connect(limits...)
	for range random.IntN(30) {
		s.snapshot.Now = s.snapshot.Now.Add(time.Minute)
		for _, topology := range s.config.Topologies {
			var samples []record.WorkerSample
			for _, w := range topology.Workers {
				samples = append(samples, arbitrarySample(random, s.snapshot.Live[w.ID].Limit()))
			}
			s.record(topology, arbitraryTraffic(random), samples...)
		}
	}
	return s
}

func arbitrarySample(random *rand.Rand, limit record.Limit) record.WorkerSample {
	busy := 0.3 + 0.7*random.Float64()
	s := sample(limit, record.Usage(busy*float64(limit)), lang.Share(busy*busy*busy*random.Float64()))
	switch random.IntN(30) {
	case 0:
		s.Usage = record.Maybe[record.Usage]{}
	case 1:
		s.Throttled.Value = 1
	case 2:
		s.WarmingUp = true
	case 3:
		s.Usage.Value = 0
	}
	return s
}

func arbitraryTraffic(random *rand.Rand) record.Traffic {
	t := traffic(lang.Rate(800+400*random.Float64()), record.Milliseconds(90*random.ExpFloat64()))
	switch random.IntN(30) {
	case 0:
		t.Rate.Value = 0
	case 1:
		t.Latency = record.Maybe[record.Milliseconds]{}
	case 2:
		t.Backlog = record.Some(1e9)
	case 3:
		t.Rate.Value, t.Latency.Value = 1e12, 0
	}
	return t
}

func TestAnyPlanKeepsItsPromises(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := arbitrary(t, rand.New(rand.NewPCG(seed, 0)))
			options := plan.Options{Horizon: []time.Duration{0, s.length(), 0, s.config.Quotas.Horizon}[seed%4]}
			first := s.plan(options)
			s.checkBounds(first)
			s.checkNoBlindCut(first)
			if once, again := asJSON(t, first), asJSON(t, s.plan(options)); once != again {
				t.Errorf("equal inputs give\n%s\nand\n%s", once, again)
			}
			s.connect(first.limits()...)
			if second := s.plan(options); second.HasChanges() {
				t.Errorf("after applying\n%s\nthe plan is\n%s", asJSON(t, first), asJSON(t, second))
			}
		})
	}
}

func (s *scene) checkBounds(p outcome) {
	var total lang.Millicores
	for _, change := range p.Changes {
		w, _ := s.config.Worker(change.ID())
		limit := lang.Millicores(change.Change.After.CPU)
		total += limit * lang.Millicores(max(change.Replicas, 1))
		if limit < w.MinCPU || w.MaxCPU > 0 && limit > w.MaxCPU || w.CPU > 0 && limit != w.CPU {
			s.Errorf("%s gets %s, outside its bounds", change.Address, limit)
		}
	}
	if capacity := s.config.Nodes[0].CPU; total > capacity {
		s.Errorf("the limits sum to %s of %s", total, capacity)
	}
}

// checkNoBlindCut allows only a pin to cut a topology whose latency is unknown.
func (s *scene) checkNoBlindCut(p outcome) {
	for _, change := range p.Changes {
		recent := s.snapshot.Histories[change.Topology].Recent
		blind := len(recent) == 0 || !recent[len(recent)-1].Latency.Known
		if c := change.Change; blind && c.After.CPU.Below(c.Before.CPU) && change.Reason.Code != plan.Pinned {
			s.Errorf("%s is cut with no latency: %v", change.Address, change.Reason)
		}
	}
}

// asJSON also shows that a plan holds no NaN or infinity, which JSON cannot.
func asJSON(t testing.TB, p outcome) string {
	text, err := json.Marshal(p.Plan)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func BenchmarkFiveWorkersFourHours(b *testing.B) { benchmarkFiveWorkers(b, 4*hour) }
func BenchmarkFiveWorkersOneWeek(b *testing.B)   { benchmarkFiveWorkers(b, week) }

func benchmarkFiveWorkers(b *testing.B, minutes int) {
	s := newScene(b, `
node "n" { cpu = "8" }
topology "t" {
  slo { latency = "200ms" }
  dynamic "worker" {
    for_each = ["a", "b", "c", "d", "e"]
    labels   = [worker.value]
    content {}
  }
}`)
	random := rand.New(rand.NewPCG(1, 1))
	for range minutes {
		traffic, w := queue(lang.Rate(4000+500*random.Float64()), record.Limit(900+10*random.IntN(20)))
		s.observe(1, traffic, w, w, w, w, w)
	}
	s.packHours()
	for b.Loop() {
		if _, err := plan.Make(s.config, s.snapshot, plan.Options{Horizon: s.length()}); err != nil {
			b.Fatal(err)
		}
	}
}
