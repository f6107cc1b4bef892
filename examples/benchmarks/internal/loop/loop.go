// Package loop has the rules for CPU limits that vrb meets on a real kernel,
// and the loop that runs one on cgroups.
package loop

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// leastLimit is the kernel's.
const leastLimit cgroup.Millicores = 10

// Tick is what one worker did since the last.
type Tick struct {
	Limit, Use cgroup.Millicores
	Stalled    time.Duration
	Throttled  int64 // periods
}

// Rule sets the limits of one chain. It has a memory, so it serves one run.
type Rule struct {
	Every time.Duration
	Next  func([]Tick) []cgroup.Millicores
	Burst bool // of one quota
}

// Run begins from the groups' limits, and returns nil once ctx is done.
func (r Rule) Run(ctx context.Context, groups []*cgroup.Group) (err error) {
	ticks, counted := make([]Tick, len(groups)), make([]cgroup.Counters, len(groups))
	for i, g := range groups {
		if ticks[i].Limit, err = g.Limit(); err != nil {
			return err
		}
		if counted[i], err = g.Counters(); err != nil {
			return err
		}
	}
	ticker := time.NewTicker(r.Every)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		now := time.Now()
		if now.Sub(last) < r.Every/2 { // after a late tick, too short a window to tell use by
			continue
		}
		for i, g := range groups {
			total, err := g.Counters()
			if err != nil {
				return err
			}
			gained := total.Since(counted[i])
			ticks[i], counted[i] = Tick{ticks[i].Limit, cgroup.Rate(gained.Used, now.Sub(last)), gained.Stalled, gained.Throttled}, total
		}
		last = now
		for i, limit := range r.Next(ticks) {
			limit = max(limit, leastLimit)
			if err := r.set(groups[i], ticks[i].Limit, limit); err != nil {
				return err
			}
			ticks[i].Limit = limit
		}
	}
}

// set keeps the burst within the quota at each step, as the kernel demands.
func (r Rule) set(g *cgroup.Group, from, to cgroup.Millicores) error {
	if from == to {
		return nil
	}
	if !r.Burst {
		return g.SetLimit(to)
	}
	steps := []func(cgroup.Millicores) error{g.SetLimit, g.SetBurst}
	if to < from {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(to); err != nil {
			return err
		}
	}
	return nil
}

// eachAlone gives every worker a rule of its own, which sees no other worker.
func eachAlone(newRule func() func(Tick) cgroup.Millicores) func([]Tick) []cgroup.Millicores {
	var rules []func(Tick) cgroup.Millicores
	return func(ticks []Tick) (limits []cgroup.Millicores) {
		for i, tick := range ticks {
			if i == len(rules) {
				rules = append(rules, newRule())
			}
			limits = append(limits, rules[i](tick))
		}
		return limits
	}
}
