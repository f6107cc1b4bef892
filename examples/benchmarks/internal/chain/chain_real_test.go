//go:build real

package chain

import (
	"os"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

func TestMain(m *testing.M) {
	WorkIfAsked()
	os.Exit(m.Run())
}

// play offers a second of load that needs 100m of the first worker and 300m of the second.
func play(t *testing.T, second cgroup.Millicores, until time.Duration) (lost int, counted [2]cgroup.Counters) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	parent, err := cgroup.New()
	check(err)
	defer func() { check(parent.Remove()) }()
	c, err := Start(parent, []Stage{{Name: "light", Cost: time.Millisecond}, {Name: "heavy", Cost: 3 * time.Millisecond}})
	check(err)
	defer func() { check(c.Close()) }()
	check(c.Workers[1].SetLimit(second))
	if limit, err := c.Workers[1].Limit(); limit != second || err != nil {
		t.Errorf("the limit reads %v, %v; want %v", limit, err, second)
	}
	due := Arrivals(func(time.Duration) float64 { return 100 }, time.Second, 1)
	batches, err := c.Play(t.Context(), Load{Start: time.Now(), Due: due, Until: until})
	check(err)
	for _, b := range batches {
		if b.Latency == Never {
			lost++
		}
	}
	for i, w := range c.Workers {
		counted[i], err = w.Counters()
		check(err)
	}
	return lost, counted
}

func TestWithNoLimitEveryBatchComesOut(t *testing.T) {
	lost, counted := play(t, cgroup.Unlimited, time.Minute)
	if light, heavy := counted[0], counted[1]; lost > 0 || heavy.Throttled > 0 || heavy.Used <= light.Used {
		t.Errorf("lost %d batches, and counted %+v", lost, counted)
	}
}

func TestAStarvedWorkerStallsAndItsBatchesNeverComeOut(t *testing.T) {
	lost, counted := play(t, 20, 2*time.Second)
	if light, heavy := counted[0], counted[1]; lost == 0 || heavy.Throttled == 0 || heavy.Stalled == 0 || light.Stalled > 0 {
		t.Errorf("lost %d batches, and counted %+v", lost, counted)
	}
}
