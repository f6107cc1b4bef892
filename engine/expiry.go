package engine

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// checkEvery is the time from one search of the state for damage to the next.
	checkEvery = 24 * time.Hour
	pruneEvery = time.Hour
	// longGap is a stretch with no observation that a wrong clock may have made up.
	longGap = 24 * time.Hour
)

// prune deletes what is past its retention. After a long gap it waits for a day,
// or a clock that is a year ahead for an hour would cost all that was recorded.
func (w *watcher) prune(ctx context.Context) {
	now, retention := w.clock.Now(), w.config.Quotas.Retention
	if now.Sub(w.pruned) < min(pruneEvery, retention) {
		return
	}
	w.pruned = now
	if now.Sub(w.checked) >= checkEvery {
		w.checked = now
		w.problems.add(theState, w.store.Check(ctx))
	}
	histories, err := w.store.Histories(ctx, plan.Memory(w.config.Quotas, 0), topologyNames(w.config)...)
	if err != nil {
		w.problems.add(theState, err)
		return
	}
	if probation := min(longGap, retention); hasGapWithin(histories, now, probation) {
		if w.gapSeen.IsZero() {
			w.gapSeen = now
		}
		if now.Sub(w.gapSeen) < probation {
			return
		}
	}
	w.gapSeen = time.Time{}
	w.problems.add(theState, w.store.Prune(ctx, w.config, now))
}

// hasGapWithin reports whether a long gap has ended lately, or has not ended.
func hasGapWithin(histories map[string]record.History, now time.Time, lately time.Duration) bool {
	times := []time.Time{now}
	for _, history := range histories {
		for _, hour := range history.Hours {
			times = append(times, hour.Busiest.End)
		}
		for _, o := range history.Recent {
			times = append(times, o.End)
		}
	}
	times = slices.DeleteFunc(times, now.Before)
	slices.SortFunc(times, time.Time.Compare)
	for i := len(times) - 1; i > 0 && now.Sub(times[i]) < lately; i-- {
		if times[i].Sub(times[i-1]) > longGap {
			return true
		}
	}
	return false
}
