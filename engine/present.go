package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// presentSnapshot is a snapshot without what lies in the future, as it does once
// the clock has been set back. The planner goes by the newest observation, and
// would go by the same old one until the clock had caught up with it.
func (w *watcher) presentSnapshot(ctx context.Context, s survey) (record.Snapshot, error) {
	snapshot, err := w.snapshot(ctx, w.config, s)
	if err != nil {
		return snapshot, err
	}
	for topology, history := range snapshot.Histories {
		end := snapshot.Now
		if latest, observed := w.latest[topology]; observed {
			end = latest.End
		}
		if n := len(history.Recent); n > 0 && history.Recent[n-1].End.After(end) {
			if snapshot.Histories[topology], err = w.historyUntil(ctx, topology, history, end); err != nil {
				return snapshot, fmt.Errorf("read observations: %w", err)
			}
		}
	}
	for id, track := range w.sampler.tracks {
		for i, instance := range snapshot.Live[id].Instances {
			snapshot.Live[id].Instances[i].Started = track.startOf(instance, snapshot.Now)
		}
	}
	return snapshot, nil
}

func (w *watcher) historyUntil(ctx context.Context, topology string, all record.History, end time.Time) (record.History, error) {
	reach := time.Duration(plan.Memory(w.config.Quotas)) * w.config.Quotas.Interval
	recent, err := w.store.Observations(ctx, topology, state.Span{From: end.Add(-reach), To: end})
	hours := slices.DeleteFunc(all.Hours, func(h record.Hour) bool { return h.Busiest.End.After(end) })
	return record.History{Recent: withoutOverlaps(recent), Hours: hours}, err
}

// withoutOverlaps follows the intervals back from the newest, where the clock has
// passed through the same time twice.
func withoutOverlaps(observations []record.Observation) (kept []record.Observation) {
	const rounding = 2 * time.Millisecond
	for _, o := range slices.Backward(observations) {
		if len(kept) == 0 || o.End.Sub(kept[len(kept)-1].Start()) <= rounding {
			kept = append(kept, o)
		}
	}
	slices.Reverse(kept)
	return kept
}
