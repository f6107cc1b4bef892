package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

const unmeasured = `
quotas { interval = "2s" }
node "gw" {
  cpu = "4"
  runtime "simulator" {}
}
topology "t" {
  slo { latency = "200ms" }
  source "in" {
    node = node.gw
    rate = "%d/s"
    size = "100B"
  }
  operator "work" {
    from = [source.in]
    cost = "1ms"
  }
  sink "out" {
    node = node.gw
    from = [operator.work]
  }
}`

type silentMeter struct{}

func (silentMeter) Measure(context.Context) (record.Traffic, error) { return record.Traffic{}, nil }

// The referee sees the latency that watch does not.
func TestWatchWithNoSignalSavesCPUAndKeepsTheSLO(t *testing.T) {
	configAt := func(rate int) *lang.Config { return loadConfig(t, fmt.Sprintf(unmeasured, rate)) }
	world, err := simulator.New(configAt(100))
	check(t, err)
	store, err := state.OpenMemory(t.Context())
	check(t, err)
	defer store.Close()
	e := engine.New(engine.Setup{
		Planner: plan.Make, Store: store, Clock: world,
		OpenRuntime: func(node string, _ lang.Runtime) (providers.Runtime, error) { return world.Runtime(node), nil },
		OpenMeter:   func(lang.Topology) (providers.Meter, error) { return silentMeter{}, nil },
	})
	defer e.Close()
	referee := world.Referee("t")
	var missed int
	watchAt := func(rate int, length time.Duration) (limit record.Limit) {
		config := configAt(rate)
		config.Quotas.OnStop = lang.HoldLimits
		check(t, world.Reconfigure(config))
		check(t, e.Watch(t.Context(), config, engine.WatchOptions{For: length, OnPass: func(pass engine.Pass) {
			verdict, err := referee.Judge()
			check(t, err)
			if limit = pass.Plan.Changes[0].Change.After.CPU; verdict.Missed {
				missed++
			}
		}}))
		return limit
	}
	calm := watchAt(100, 3*time.Minute)
	busy := watchAt(500, 30*time.Second)
	if calm < 200 || calm > 500 || busy < 750 || missed > 0 {
		t.Errorf("a use of 100m got %s and one of 500m got %s, and %d intervals missed", calm, busy, missed)
	}
}
