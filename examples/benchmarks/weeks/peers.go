package main

import (
	"context"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/peer"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// tryPeers reruns the first recommendation of each peer that works from a history.
func (j judge) tryPeers(ctx context.Context, w *week.Week, recorded week.Record) (all []tried, _ error) {
	config, history := w.Visible(), peer.History{}
	for i, worker := range config.Topologies[0].Workers {
		history[worker.ID] = w.Use(recorded, i)
	}
	node := config.Nodes[0]
	// Only the ages of the samples count, so any fixed time will do.
	snapshot := record.Snapshot{Now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC), Hosts: map[string]record.Host{node.Name: {CPU: node.CPU}}}
	for _, p := range peer.All {
		if !p.NeedsHistory() || !p.Built() {
			continue
		}
		made, err := p.Planner(history)(config, snapshot, plan.Options{})
		if err != nil {
			return nil, err
		}
		var limits week.Limits
		for _, c := range made.Changes {
			limits = append(limits, lang.Millicores(c.Change.After.CPU))
		}
		t, err := j.try(ctx, w, p.Title(), limits, w.Allowed())
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}
