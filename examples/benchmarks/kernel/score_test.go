package main

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

const ms = time.Millisecond

// idle has a second of warm-up and then two intervals of a second.
func idle() *result {
	w := workload{batch: 10, slo: 200 * ms, warmUp: time.Second, length: 2 * time.Second, interval: time.Second}
	return &result{trial: trial{workload: w, scenario: scenario{name: "steps"}, peer: vrb}, seconds: make([]second, 3)}
}

func batches(n int, due, latency time.Duration) []chain.Batch {
	return slices.Repeat([]chain.Batch{{Due: due, Latency: latency}}, n)
}

func TestAnEventIsLateAboveTheSLOOrIfItNeverComesOut(t *testing.T) {
	r := idle()
	r.batches = slices.Concat(
		batches(50, 999*ms, time.Second),                          // due in the warm-up
		batches(19, 1000*ms, 200*ms), batches(1, 1999*ms, 201*ms), // one in twenty is no miss
		batches(18, 2000*ms, 5*ms), batches(2, 2999*ms, chain.Never),
	)
	s := r.score()
	if s.lateShare() != 3.0/40 || s.missed != 1 || s.intervals != 2 {
		t.Errorf("%g late and %d of %d missed; want 0.075 and 1 of 2", s.lateShare(), s.missed, s.intervals)
	}
	if p95, p99 := latency(s.percentile(95)), latency(s.percentile(99)); p95 != "201 ms" || p99 != "never" {
		t.Errorf("p95 %s and p99 %s; want 201 ms and never", p95, p99)
	}
}

func TestOneWorkersSpareLimitDoesNotPayForAnothersUse(t *testing.T) {
	r := idle()
	r.seconds = []second{
		{{used: 900, limit: 900}, {used: 900, limit: 900}}, // the warm-up
		{{used: 150, limit: 100}, {used: 50, limit: 100}},
		{{used: 50, limit: 100}, {used: 150, limit: 100}},
	}
	if s := r.score(); s.used != 200 || s.charged != 250 {
		t.Errorf("used %g and charged %g; want 200 and 250", s.used, s.charged)
	}
}

func TestTheFloodsThroughputIsWhatCameOutInTheTimeMeasured(t *testing.T) {
	r := idle()
	r.flooded = slices.Concat(batches(1, 0, 500*ms), batches(4, 0, 1500*ms), batches(2, 2500*ms, time.Second), batches(8, 2500*ms, chain.Never))
	if got := r.score().throughput; got != 20 {
		t.Errorf("got %g events a second, want 20", got)
	}
}

func TestRoundsArePooledForEachPeer(t *testing.T) {
	first, other, again := idle(), idle(), idle()
	first.batches, first.changes, first.seconds[1] = batches(1, time.Second, time.Second), []int{1, 0}, second{{used: 400}}
	again.batches, again.changes = batches(3, time.Second, ms), []int{2, 5}
	other.peer = rough
	standings := results{first, other, again}.of("steps")
	if len(standings) != 2 {
		t.Fatalf("got %d standings, want 2", len(standings))
	}
	got := scoreTable(scenario{}, standings[:1])[1]
	if want := []string{"vrb", "25.00%", "1 of 4", "1000 ms", "1000 ms", "100m", "100m", "1.00", "3 / 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAResizeThatWasDoneInTheTimeMeasuredIsABaseChange(t *testing.T) {
	var j journal
	err := json.Unmarshal([]byte(`[
		{"started": "2030-01-01T00:00:09Z", "changes": [{"worker": "a", "outcome": "done", "after_cpu_millicores": 1}]},
		{"started": "2030-01-01T00:00:10Z", "changes": [
			{"worker": "a", "outcome": "done", "after_cpu_millicores": 1},
			{"worker": "a", "outcome": "done", "before_cpu_millicores": 1, "after_cpu_millicores": 1},
			{"worker": "a", "outcome": "failed", "after_cpu_millicores": 1},
			{"worker": "b", "outcome": "done", "after_cpu_millicores": 1}]},
		{"started": "2030-01-01T00:00:20Z", "changes": [{"worker": "a", "outcome": "done", "after_cpu_millicores": 1}]}]`), &j)
	from := time.Date(2030, 1, 1, 0, 0, 10, 0, time.UTC)
	if n := j.resizes("a", from, from.Add(10*time.Second)); n != 1 || err != nil {
		t.Errorf("got %d, %v; want 1", n, err)
	}
}
