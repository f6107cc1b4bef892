package plan_test

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

func TestNeverPlansMoreThanTheNodeHas(t *testing.T) {
	s := newScene(t, oneWorker, "")
	// It falls 20 s further behind each minute, so it serves two thirds of the load.
	s.observe(1, traffic(1000, 20_000), sample(3000, 3000, 1))
	s.observe(1, traffic(1000, 40_000), sample(3000, 3000, 1))
	p := s.next().gives(0, 3800, 3800)
	p.warns("short on node n")
	p.warns("will be missed")
}

const twoPriorities = `
node "n" { cpu = "2" }
topology "t" {
  for_each = { first = 1, second = 0 }
  priority = each.value
  slo { latency = "200ms" }
  worker "a" {}
}`

func TestTheHigherPriorityIsServedFirst(t *testing.T) {
	s := newScene(t, twoPriorities)
	for range 10 {
		s.snapshot.Now = s.snapshot.Now.Add(time.Minute)
		for _, topology := range s.config.Topologies {
			s.record(topology, traffic(1000, 300), sample(1000, 900, 0.6))
		}
	}
	p := s.next()
	p.gives(0, 1050, 1950).gives(1, 2000-p.limit(0), 2000-p.limit(0)).because(1, plan.NodeFull, "has only")
	p.warns(`topology.t["second"] is `)
}

func TestNoPriorityTakesFromAWorkerWhoseLatencyIsMissing(t *testing.T) {
	s := newScene(t, twoPriorities)
	s.snapshot.Now = s.snapshot.Now.Add(time.Minute)
	s.record(s.config.Topologies[0], traffic(1000, 20_000), sample(1000, 1000, 1))
	s.record(s.config.Topologies[1], record.Traffic{Rate: record.Some[lang.Rate](1000)}, sample(1000, 1000, 1))
	s.next().gives(0, 1000, 1000).gives(1, 1000, 1000)
}

func TestAWorkerWithNoObservationsIsCutNoFurtherThanItsMaximum(t *testing.T) {
	s := newScene(t, `
node "n" { cpu = "1" }
topology "t" {
  slo { latency = "200ms" }
  worker "a" { max_cpu = "400m" }
  worker "b" { cpu = "800m" }
}`)
	s.connect(500, 500)
	s.next().gives(0, 400, 400).warns("limits that are pinned, held or at their minimum")
}

func TestALimitLoweredByHandComesBackOnlyAsFarAsThereIsRoom(t *testing.T) {
	s := newScene(t, `
node "n" { cpu = "1" }
topology "t" {
  slo { latency = "200ms" }
  worker "a" {}
  worker "b" { cpu = "800m" }
}`)
	s.observe(10, traffic(1000, 20), sample(500, 100, 0), sample(800, 100, 0))
	warming := sample(500, 100, 0)
	warming.WarmingUp = true
	s.observe(1, traffic(1000, 20), warming, sample(800, 100, 0))
	s.connect(60, 800)
	s.next().gives(0, 200, 200)
}
