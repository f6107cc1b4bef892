//go:build real && linux

package faulttest

import (
	"fmt"
	"maps"
	"net/http"
	"testing"
	"time"
)

func TestWatchOutlastsItsEngine(t *testing.T) {
	startWorkers(t)
	w, random := newWorkspace(t), seeded(t)
	pins := randomPins(random)
	w.configure(pinned(pins))
	watch := w.watch()
	for _, end := range []string{"down", "crash"} {
		await(t, "the pins are set", func() bool { return maps.Equal(edge.limitsOf(t, pins), pins) })
		watch.awaitPasses(2)
		must(t, edge.control(end))
		pins = randomPins(random)
		w.configure(pinned(pins))
		watch.awaitPasses(2)
		if status, reason := watch.health(); status != http.StatusOK || !says(watch.stderr.String(), "node.edge") {
			t.Errorf("with the engine %s, /healthz answers %q, or the log does not name the node", end, reason)
		}

		must(t, edge.control("up"))
		back := time.Now()
		await(t, "the new pins are set", func() bool { return maps.Equal(edge.limitsOf(t, pins), pins) })
		t.Logf("after %s, the limits were right %v after the engine answered again", end, time.Since(back).Round(100*time.Millisecond))
	}
	back := time.Now()
	watch.awaitPasses(3)
	watch.stop()
	w.examine(func(r remains) {
		r.wantSound()
		r.wantNothingOpen()
		r.wantExplained(first, pins)
		if r.has("worker_samples WHERE usage_m < 0 OR usage_m > 1000") || !r.has(fmt.Sprint("worker_samples WHERE usage_m >= 0 AND end_ms > ", back.UnixMilli())) {
			t.Error("use is impossible, or no longer measured:", r.rows("SELECT * FROM worker_samples"))
		}
	})
	w.run(destroy)
	w.wantLimits("after destroy", first)
}
