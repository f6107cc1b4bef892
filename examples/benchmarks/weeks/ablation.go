package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/variant"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// ablate plans the weeks again with each rule of the replay off. It plans in this
// process, since the command has no way to turn one off.
func (j judge) ablate(ctx context.Context, results []result) (page.Section, error) {
	variants := variant.OfReplay()
	broken, cpu := make([]int, len(variants)), make([]float64, len(variants))
	for _, r := range results {
		snapshot, err := snapshotOf(ctx, r)
		if err != nil {
			return page.Section{}, err
		}
		for i, v := range variants {
			limits, err := planVariant(r.Week, snapshot, v)
			if err != nil {
				return page.Section{}, err
			}
			rerun, err := j.try(ctx, r.Week, v.String(), limits, r.Minutes())
			if err != nil {
				return page.Section{}, err
			}
			if !r.holds(rerun) {
				broken[i]++
			}
			cpu[i] += (float64(r.CPU(limits))/float64(r.CPU(r.vrb.limits)) - 1) / float64(len(results))
		}
	}
	table := page.Table{{"Change", "Plans that break the budget", "CPU"}}
	for i, v := range variants {
		table.Add(v.String(), outOf(broken[i], len(results)), fmt.Sprintf("%+.1f%%", 100*cpu[i]))
	}
	return page.Section{Name: "weeks-ablation", Caption: "Simulated: the same weeks, with one rule of the replay off.", Table: table}, nil
}

func snapshotOf(ctx context.Context, r result) (snapshot record.Snapshot, err error) {
	config := r.Visible()
	rows, err := state.ReadCSV(bytes.NewReader(r.CSV(r.record, time.Now())), config)
	if err != nil {
		return snapshot, err
	}
	store, err := state.OpenMemory(ctx)
	if err != nil {
		return snapshot, err
	}
	if err = store.Record(ctx, rows.Observations...); err == nil {
		snapshot.Histories, err = store.Histories(ctx, plan.Memory(config.Quotas, 0), config.Topologies[0].Name)
	}
	return snapshot, errors.Join(err, store.Close())
}

func planVariant(w *week.Week, snapshot record.Snapshot, v variant.Variant) (limits week.Limits, err error) {
	config := w.Visible()
	for i := range config.Topologies[0].Workers {
		config.Topologies[0].Workers[i].MinCPU = lang.DefaultMinCPU
	}
	options := plan.Options{Horizon: config.Quotas.Horizon}
	if options.Tuning, err = v.Tuning(); err != nil {
		return nil, err
	}
	made, err := plan.Make(config, snapshot, options)
	for _, c := range made.Changes {
		limits = append(limits, c.Change.After.CPU.Or(0))
	}
	return limits, err
}
