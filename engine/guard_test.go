package engine_test

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// starving gives worker a, which needs about 210m, a limit of 100m.
func starving(t *testing.T) *rig {
	r := newRig(t, noWarmUp)
	r.meddle("a", 100)
	return r
}

func TestTheGuardRaisesAStarvedWorkerWithinSeconds(t *testing.T) {
	r := starving(t)
	began := r.world.Now()
	r.watch(1, engine.WatchOptions{})
	history := r.history()
	equal(t, len(history), 6)
	equal(t, summary(history[4]), []string{"a 100m>120m done"})
	equal(t, summary(history[3]), []string{"a 120m>180m done"})
	equal(t, history[4].Origin, record.ByGuard)
	equal(t, history[4].Started.Sub(began), 3*time.Second)
	equal(t, history[3].Started.Sub(began), 4*time.Second)
	sample := r.observations("etl")[0].Workers[0]
	equal(t, sample.GuardRaises, 5)
	equal(t, sample.Limit, record.Some[record.Limit](620))
}

func TestTheGuardWaitsForCountersThatAreSeldomRenewed(t *testing.T) {
	r := starving(t)
	began, last := r.world.Now(), map[string]record.Maybe[providers.Counters]{}
	r.faults.onRead = func(in *providers.InstanceReading) {
		if !last[in.Name].Known || in.Counters.Value.At.Sub(last[in.Name].Value.At) >= 3*time.Second {
			last[in.Name] = in.Counters
		}
		in.Counters = last[in.Name]
	}
	r.watch(1, engine.WatchOptions{})
	history := r.history()
	first := history[len(history)-2] // after the adoption
	equal(t, first.Origin, record.ByGuard)
	equal(t, first.Started.Sub(began), 6*time.Second)
}

func TestTheGuardRaisesAPressedWorkerBesideAStarvedOne(t *testing.T) {
	r := starving(t)
	r.faults.onRead = func(in *providers.InstanceReading) {
		if counters := &in.Counters.Value; in.Name != "a" {
			counters.Periods = uint64(counters.At.UnixMilli() / 100)
			counters.ThrottledPeriods = counters.Periods * 6 / 10
		}
	}
	r.watch(1, engine.WatchOptions{})
	if b, c := r.container("b").Limit, r.container("c").Limit; b <= 1000 || c != 1000 {
		t.Errorf("b, of a's topology, has %s, and c, of another, %s", b, c)
	}
}

func TestTheGuardLeavesAThrottledButWellSizedWorkerAlone(t *testing.T) {
	r := newRig(t, noWarmUp)
	r.meddle("a", 290)
	r.watch(30, engine.WatchOptions{})
	r.expect(limits{"a": 290})
	if throttled := r.observations("etl")[0].Workers[0].Throttled.Value; throttled < 0.1 {
		t.Errorf("it was throttled in only %.2f of periods, which tests nothing", throttled)
	}
}

func TestWhatBoundsTheGuard(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*rig)
		want    record.Limit
	}{
		"max_cpu":   {func(r *rig) { r.config.Topologies[0].Workers[0].MaxCPU = 130 }, 130},
		"spare CPU": {func(r *rig) { r.config.Nodes[0].Reserved = 1875 }, 120},
		"full node": {func(r *rig) { r.config.Nodes[0].Reserved = 3000 }, 100},
		"pinned":    {func(r *rig) { r.config.Topologies[0].Workers[0].CPU = 100 }, 100},
		"off":       {func(r *rig) { r.config.Quotas.Guard = false }, 100},
		"pause -all": {func(r *rig) {
			r.faults.after(time.Second, func() { r.pause(engine.PauseOptions{All: true}) })
		}, 100},
		"a cgroup around it": {func(r *rig) {
			r.faults.onRead = func(in *providers.InstanceReading) { in.Resizing.Most = 145 }
		}, 140},
		"no throttling counters": {func(r *rig) {
			r.faults.onRead = func(in *providers.InstanceReading) { in.Counters.Value.NoThrottling = true }
		}, 100},
	} {
		t.Run(name, func(t *testing.T) {
			r := starving(t)
			test.arrange(r)
			r.watch(1, engine.WatchOptions{})
			r.expect(limits{"a": test.want, "b": 1000})
		})
	}
}

func TestTheGuardServesTheHigherPriorityFirst(t *testing.T) {
	r := starving(t)
	r.meddle("c", 100)
	r.config.Nodes[0].Reserved, r.config.Topologies[1].Priority = 2780, 1
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 100, "c": 120})
}

func TestTheGuardCutsNoReplica(t *testing.T) {
	r := starving(t)
	r.replicate()
	r.config.Topologies[0].Workers[0].MaxCPU = lang.Millicores(150)
	r.watch(1, engine.WatchOptions{})
	r.expect(limits{"a": 150, "b": 1000})
}
