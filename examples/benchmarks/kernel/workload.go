package main

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

// workload is the job and its terms, the same for every peer.
type workload struct {
	rate              float64         // events a second at the lowest level
	batch             int             // events
	costs             []time.Duration // of an event, in each worker
	pause, pauseEvery time.Duration   // of the middle worker
	floodWorkers      int
	seed              uint64

	slo              time.Duration
	firstLimit       cgroup.Millicores
	warmUp           time.Duration
	length, interval time.Duration // 0 for the scenario's own
}

func (w *workload) declare(flags *flag.FlagSet) {
	flags.Float64Var(&w.rate, "rate", 1000, "the `events` a second at the lowest level of load")
	flags.IntVar(&w.batch, "batch", 10, "the `events` in a batch")
	w.costs = []time.Duration{47 * time.Microsecond, 65 * time.Microsecond, 53 * time.Microsecond}
	flags.Func("cost", "the CPU `times` of an event, one for each worker (default 47us,65us,53us)", func(list string) (err error) {
		w.costs, err = parseList(list, time.ParseDuration)
		return err
	})
	flags.DurationVar(&w.pause, "pause", 0, "the CPU time of a pause in the middle worker, as for garbage collection")
	flags.DurationVar(&w.pauseEvery, "pause-every", 5*time.Second, "the time from one pause to the next")
	flags.IntVar(&w.floodWorkers, "flood-workers", 4*runtime.NumCPU(), "the workers of the flooded topology")
	flags.Uint64Var(&w.seed, "seed", 1, "the seed of the arrivals and the bursts")
	flags.DurationVar(&w.slo, "slo", 200*time.Millisecond, "the latency above which an event is late")
	flags.Float64Var((*float64)(&w.firstLimit), "first-limit", 600, "the `millicores` that each worker starts with")
	flags.DurationVar(&w.warmUp, "warm-up", 30*time.Second, "the time at the lowest level that is left out of the figures")
	flags.DurationVar(&w.length, "length", 0, "the time measured after it (default each scenario's own)")
	flags.DurationVar(&w.interval, "interval", 0, "the interval of vrb, of use ÷ target and of a miss (default 5s, and 1m for quiet)")
}

func (w workload) check() error {
	switch {
	case w.rate <= 0 || w.batch < 1 || slices.Min(w.costs) <= 0 || w.floodWorkers < 1 || w.slo <= 0:
		return errors.New("-rate, -batch, -cost, -flood-workers and -slo must be above 0")
	case w.pause < 0 || w.pauseEvery <= w.pause:
		return errors.New("-pause must be from 0 to less than -pause-every")
	case w.firstLimit < 10:
		return errors.New("-first-limit must be at least 10, the kernel's least")
	case !wholeSeconds(w.warmUp) || !wholeSeconds(w.length) || !wholeSeconds(w.interval):
		return errors.New("-warm-up, -length and -interval must be whole seconds")
	}
	return nil
}

// end is when the load ends, counted from its start.
func (w workload) end() time.Duration { return w.warmUp + w.length }

// grace is how long the last events are waited for.
func (w workload) grace() time.Duration { return w.slo + 2*time.Second }

// measures is true of a time that counts in the figures.
func (w workload) measures(at time.Duration) bool { return at >= w.warmUp && at < w.end() }

func (w workload) stages() (stages []chain.Stage) {
	for i, cost := range w.costs {
		stages = append(stages, chain.Stage{Name: fmt.Sprint("stage-", i+1), Cost: cost * time.Duration(w.batch)})
	}
	middle := &stages[len(stages)/2]
	middle.Pause, middle.PauseEvery = w.pause, w.pauseEvery
	return stages
}

// demand is the CPU that a trial needs at a rate of batches.
func (w workload) demand(batches float64) cgroup.Millicores {
	const overhead = 1.2 // for waking up, and for the harness
	total := cgroup.Rate(w.pause, w.pauseEvery)
	for _, cost := range w.costs {
		total += cgroup.Millicores(batches) * cgroup.Rate(cost*time.Duration(w.batch), time.Second)
	}
	return overhead * total
}

// flood is a chain of equal workers, and a rate that needs half as much again as the node has.
func (w workload) flood() (stages []chain.Stage, rate chain.Rate) {
	const cost, excess = 4 * time.Millisecond, 1.5
	for i := range w.floodWorkers {
		stages = append(stages, chain.Stage{Name: fmt.Sprint("flood-", i+1), Cost: cost})
	}
	batches := excess * float64(nodeCPU()/cgroup.Rate(cost, time.Second)) / float64(w.floodWorkers)
	return stages, func(time.Duration) float64 { return batches }
}
