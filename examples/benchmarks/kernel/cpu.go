package main

import (
	"cmp"
	"context"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// looks are the readings of a limit in a second. A prime, so that they fall on
// every phase of a loop of 50 or 100 ms.
const looks = 59

// second is what each worker had and did in one second.
type second []account

type account struct {
	used    cgroup.Millicores
	limit   cgroup.Millicores // the mean; no limit counts as the whole node
	stalled time.Duration
}

// charged counts use above the limit, which a burst or a rewritten quota allows.
func (a account) charged() cgroup.Millicores { return max(a.used, a.limit) }

// followCPU reads the kernel's files until the end of the load.
func followCPU(ctx context.Context, groups []*cgroup.Group, start time.Time, length time.Duration) (seconds []second, err error) {
	before, err := count(groups)
	if err != nil {
		return nil, err
	}
	for from := time.Duration(0); from < length; from += time.Second {
		limits, err := meanLimits(ctx, groups, start.Add(from))
		if err != nil {
			return nil, err
		}
		after, err := count(groups)
		if err != nil {
			return nil, err
		}
		s := make(second, len(groups))
		for i := range s {
			gained := after[i].Since(before[i])
			s[i] = account{cgroup.Rate(gained.Used, time.Second), limits[i], gained.Stalled}
		}
		seconds, before = append(seconds, s), after
	}
	return seconds, nil
}

func count(groups []*cgroup.Group) (counters []cgroup.Counters, err error) {
	counters = make([]cgroup.Counters, len(groups))
	for i, g := range groups {
		if counters[i], err = g.Counters(); err != nil {
			return nil, err
		}
	}
	return counters, nil
}

// meanLimits returns a second after from. The looks are evenly spaced, so their mean is weighted by time.
func meanLimits(ctx context.Context, groups []*cgroup.Group, from time.Time) ([]cgroup.Millicores, error) {
	means := make([]cgroup.Millicores, len(groups))
	for look := range looks {
		if err := sleepUntil(ctx, from.Add(time.Duration(look+1)*time.Second/looks)); err != nil {
			return nil, err
		}
		for i, g := range groups {
			limit, err := g.Limit()
			if err != nil {
				return nil, err
			}
			means[i] += cmp.Or(limit, nodeCPU()) / looks
		}
	}
	return means, nil
}
