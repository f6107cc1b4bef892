package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

const (
	// lateAfter is one CFS period, so that most cases have late batches to compare.
	lateAfter    = cgroup.Period
	rewriteEvery = 50 * time.Millisecond
)

// trial is one case, which the kernel and the simulator both run.
type trial struct {
	name    string
	jobs    []job
	burst   bool // of one quota
	rewrite bool // each quota is written again every rewriteEvery
	cores   int  // 1, or all that this process may use
	length  time.Duration
}

// job is a chain of workers and its load.
type job struct {
	name     string
	rate     float64         // batches a second
	costs    []time.Duration // of a batch, by worker
	headroom float64         // each limit over its worker's demand; 0 for no limits
	weight   cgroup.Weight   // of each worker; 0 for the default
	due      []time.Duration
}

func (j job) worker(i int) string { return fmt.Sprint(j.name, i+1) }

func (j job) limit(i int) cgroup.Millicores {
	return cgroup.Millicores(math.Round(1000 * j.headroom * j.rate * j.costs[i].Seconds()))
}

func trials(length time.Duration, seed uint64) []trial {
	const us = time.Microsecond
	fine := func(headroom float64) job {
		return job{name: "chain", rate: 100, costs: []time.Duration{1500 * us, 1000 * us, 500 * us}, headroom: headroom}
	}
	lumpy := job{name: "chain", rate: 20, costs: []time.Duration{7500 * us, 5000 * us, 2500 * us}, headroom: 1.5}
	flood := func(name string, headroom float64, weight cgroup.Weight) job {
		return job{name: name, rate: 150, costs: []time.Duration{8000 * us}, headroom: headroom, weight: weight}
	}
	favoured := fine(0)
	favoured.weight = 1000
	all := []trial{
		{name: "600m", jobs: []job{fine(2)}},
		{name: "480m", jobs: []job{fine(1.6)}},
		{name: "420m", jobs: []job{fine(1.4)}},
		{name: "420m, burst", jobs: []job{fine(1.4)}, burst: true},
		{name: "Lumpy, 450m", jobs: []job{lumpy}},
		{name: "Lumpy, 450m, burst", jobs: []job{lumpy}, burst: true},
		{name: "180m, rewritten", jobs: []job{fine(0.6)}, rewrite: true},
		{name: "Flood, 300m", jobs: []job{flood("flood", 0.25, 0)}},
		{name: "One core, equal weights", jobs: []job{fine(0), flood("flood", 0, 0)}, cores: 1},
		{name: "One core, 1000 to 100", jobs: []job{favoured, flood("flood", 0, 0)}, cores: 1},
		{name: "One core, 300 to 100", jobs: []job{flood("heavy", 0, 300), flood("light", 0, 0)}, cores: 1},
	}
	for i := range all {
		all[i].length, all[i].cores = length, cmp.Or(all[i].cores, runtime.NumCPU())
		for n := range all[i].jobs {
			j := &all[i].jobs[n]
			j.weight = cmp.Or(j.weight, cgroup.DefaultWeight)
			j.due = chain.Arrivals(func(time.Duration) float64 { return j.rate }, length, seed+uint64(n)<<32)
		}
	}
	return all
}
