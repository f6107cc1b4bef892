package loop

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// worker follows a rule's limits.
type worker struct {
	rule  Rule
	limit cgroup.Millicores
}

func (w *worker) expect(t *testing.T, ticks int, seen Tick, want float64, why string) {
	t.Helper()
	for range ticks {
		seen.Limit = w.limit
		w.limit = w.rule.Next([]Tick{seen})[0]
	}
	if math.Abs(float64(w.limit)-want) > 0.5 {
		t.Fatalf("%s: the limit is %.1fm, want %gm", why, w.limit, want)
	}
}

func TestUtilisationForgetsAPeakAfterFiveIntervals(t *testing.T) {
	w := worker{Utilisation(0.7, time.Second), 600}
	w.expect(t, 1, Tick{Use: 700}, 1000, "a peak")
	w.expect(t, 4, Tick{Use: 70}, 1000, "it is remembered")
	w.expect(t, 1, Tick{Use: 70}, 100, "it is forgotten")
}

func TestAutothrottleDecidesEachSecondButUndoesACutAtOnce(t *testing.T) {
	calm, throttled := Tick{Use: 50}, Tick{Use: 50, Throttled: 1}
	w := worker{Autothrottle(0.05), 800}
	w.expect(t, 9, calm, 800, "within a window")
	w.expect(t, 1, calm, 400, "a cut is at most by half")
	w.expect(t, 1, throttled, 400, "throttling that is tolerated")
	w.expect(t, 1, throttled, 1200, "a bad cut is undone twice over")
	w.expect(t, 8, throttled, 1980, "a raise by 1 + 0.8 - 3 × 0.05")
	w.expect(t, 100, calm, 50, "with no spread, the peak of use")
}

func TestRoughLendsToTheWholeChainWhileOneWorkerStalls(t *testing.T) {
	rule, ticks := Rough(), []Tick{{Limit: 100, Use: 80}, {Limit: 50, Use: 40}}
	for _, step := range []struct {
		stalled time.Duration
		want    []cgroup.Millicores
	}{{time.Millisecond, []cgroup.Millicores{250, 125}}, {0, []cgroup.Millicores{100, 50}}} {
		ticks[1].Stalled = step.stalled
		if got := rule.Next(ticks); !slices.Equal(got, step.want) {
			t.Errorf("stalled for %s: got %v, want %v", step.stalled, got, step.want)
		}
	}
}
