package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// phasings is how many times the simulator runs a case. Each run has other offsets
// between the workers' periods, since those that the kernel drew are not known.
const phasings = 41

// outcome is what became of one job.
type outcome struct {
	length  time.Duration
	workers []cgroup.Counters
	// These are of the batches that came out.
	delivered int
	late      float64
	p95       time.Duration
}

func (o outcome) total() (sum cgroup.Counters) {
	for _, w := range o.workers {
		sum.Used, sum.Stalled = sum.Used+w.Used, sum.Stalled+w.Stalled
		sum.Periods, sum.Throttled = sum.Periods+w.Periods, sum.Throttled+w.Throttled
	}
	return sum
}

// costs are what a batch really cost each worker, its wake-ups included.
func (o outcome) costs() (costs []time.Duration) {
	for _, w := range o.workers {
		costs = append(costs, w.Used/time.Duration(o.delivered))
	}
	return costs
}

// comparison is one job on the kernel and in each run of the simulator.
type comparison struct {
	name      string
	kernel    outcome
	simulated []outcome
}

// compare gives the simulator the costs that the kernel measured, so that a
// slow or noisy processor does not pass for an error in the scheduler's model.
func compare(ctx context.Context, k *kernel, t trial) ([]comparison, error) {
	measured, err := k.run(ctx, t)
	if err != nil {
		return nil, err
	}
	compared, costs := make([]comparison, len(t.jobs)), make([][]time.Duration, len(t.jobs))
	for i, j := range t.jobs {
		if measured[i].delivered == 0 {
			return nil, errors.New("no batch came out: is the machine overloaded?")
		}
		compared[i], costs[i] = comparison{name: t.name, kernel: measured[i]}, measured[i].costs()
		if len(t.jobs) > 1 {
			compared[i].name += ": " + j.name
		}
	}
	for seed := range uint64(phasings) {
		outcomes, err := simulate(ctx, t, costs, seed)
		if err != nil {
			return nil, err
		}
		for i, o := range outcomes {
			compared[i].simulated = append(compared[i].simulated, o)
		}
	}
	return compared, nil
}

// spread gives the least, the median and the most of a measure over the simulator's runs.
func (c comparison) spread(m measure) (least, median, most float64) {
	var values []float64
	for _, o := range c.simulated {
		values = append(values, m.of(o))
	}
	slices.Sort(values)
	return values[0], values[len(values)/2], values[len(values)-1]
}
