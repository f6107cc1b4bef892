package state

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// Histories returns what the planner reads of each topology, to a depth. Later
// calls share the observations' Workers, so callers must not alter those.
func (s *Store) Histories(ctx context.Context, depth record.Depth, topologies ...string) (map[string]record.History, error) {
	return query(ctx, s, func(tx *transaction) (map[string]record.History, error) {
		histories := make(map[string]record.History, len(topologies))
		for _, topology := range topologies {
			history, err := tx.history(topology, depth)
			if err != nil {
				return nil, err
			}
			histories[topology] = history
		}
		return histories, nil
	})
}

// HistoryUntil is one of [Store.Histories], as if nothing after a time had been recorded.
func (s *Store) HistoryUntil(ctx context.Context, depth record.Depth, topology string, end time.Time) (record.History, error) {
	return query(ctx, s, func(tx *transaction) (record.History, error) {
		history, err := tx.newest(topology, depth, time.Time{}, end)
		history.Hours = slices.DeleteFunc(history.Hours, func(h record.Hour) bool { return h.Busiest.End.After(end) })
		return history, err
	})
}

// historyCache lets a control loop read only what it has written since its
// last plan. Dropping an entry changes no result.
type historyCache map[string]*cachedHistory

type cachedHistory struct {
	record.History
	depth     record.Depth
	current   bool
	staleFrom time.Time // unless current; zero for all of it
}

// changed notes that a topology's observation at the time is being written.
func (c historyCache) changed(topology string, at time.Time) {
	if cached, ok := c[topology]; ok && (cached.current || at.Before(cached.staleFrom)) {
		cached.current, cached.staleFrom = false, at.Truncate(time.Millisecond)
	}
}

func (tx *transaction) history(topology string, depth record.Depth) (record.History, error) {
	cached, ok := tx.store.histories[topology]
	if !ok || cached.depth != depth {
		cached = &cachedHistory{depth: depth}
		tx.store.histories[topology] = cached
	}
	if !cached.current {
		if err := tx.refresh(topology, cached); err != nil {
			return record.History{}, err
		}
	}
	return record.History{Recent: slices.Clone(cached.Recent), Hours: slices.Clone(cached.Hours)}, nil
}

func (tx *transaction) refresh(topology string, cached *cachedHistory) error {
	from := cached.staleFrom
	fresh, err := tx.newest(topology, cached.depth, from, time.Time{})
	if err != nil {
		return err
	}
	recent := replaceTail(cached.Recent, from, fresh.Recent, func(o record.Observation, t time.Time) int { return o.End.Compare(t) })
	hours := replaceTail(cached.Hours, hourOf(from), fresh.Hours, func(h record.Hour, t time.Time) int { return h.Start.Compare(t) })
	cached.Recent, cached.Hours = recent[max(len(recent)-cached.depth.Intervals, 0):], hours[max(len(hours)-cached.depth.Hours, 0):]
	cached.current = true
	return nil
}

// newest reads a history from one time to another, both included. A zero time is no bound.
func (tx *transaction) newest(topology string, depth record.Depth, from, to time.Time) (history record.History, err error) {
	if history.Recent, err = tx.traffic(topology, Span{From: from.Add(-time.Millisecond), To: to}, "DESC", depth.Intervals); err != nil {
		return history, err
	}
	slices.Reverse(history.Recent)
	if err := tx.addWorkers(history.Recent); err != nil {
		return history, err
	}
	history.Hours, err = tx.hours(topology, Span{From: hourOf(from).Add(-time.Millisecond), To: to}, depth.Hours)
	return history, err
}

// replaceTail puts tail in the place of the sorted items from a time onwards.
func replaceTail[T any](items []T, from time.Time, tail []T, compare func(T, time.Time) int) []T {
	kept, _ := slices.BinarySearchFunc(items, from, compare)
	if kept == 0 {
		return tail
	}
	return append(items[:kept], tail...)
}
