package contest

import (
	"context"
	"errors"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
)

// sample is one interval by the judge's clock, which is not the controller's.
type sample struct {
	records, late uint64
	allotted      float64 // the mean sum of the limits, in millicores
	used          float64
}

// missed is a p95 above the SLO, or no record at all, since the load never rests.
func (s sample) missed() bool { return s.records == 0 || 20*s.late > s.records }

// turn is a contender's samples under each step of the load.
type turn []sample

// judge plays the load, and records what comes of it.
func (c Contest) judge(ctx context.Context) (t turn, err error) {
	before, err := c.Latencies(ctx)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	for i := range len(c.Rates) * c.Step {
		rate := c.Rates[i/c.Step]
		if i%c.Step == 0 {
			if err := c.SetRate(ctx, rate); err != nil {
				return nil, err
			}
		}
		s, err := c.followCPU(ctx, start.Add(time.Duration(i)*c.Interval))
		if err != nil {
			return nil, err
		}
		after, err := c.Latencies(ctx)
		if err != nil {
			return nil, err
		}
		if after.records() < before.records() {
			return nil, errors.New("the pipeline restarted")
		}
		gained := after.Since(before)
		if s.late, err = gained.late(c.Config.Topologies[0].SLO.Latency); err != nil {
			return nil, err
		}
		s.records, before = gained.records(), after
		if t = append(t, s); c.Verbose {
			program.Progress("%d/s: %.0fm used of %.0fm, p95 %.0fms", rate, s.used, s.allotted, gained.P95Ms())
		}
	}
	return t, nil
}

// followCPU returns at the end of the interval that begins at start. It looks
// once a second, since the guard changes limits within an interval.
func (c Contest) followCPU(ctx context.Context, start time.Time) (s sample, err error) {
	first, err := c.Read(ctx)
	if err != nil {
		return s, err
	}
	looks := max(1, int(c.Interval/time.Second))
	for look := 1; look <= looks; look++ {
		if err := (WallClock{}).Sleep(ctx, time.Until(start.Add(time.Duration(look)*c.Interval/time.Duration(looks)))); err != nil {
			return s, err
		}
		now, err := c.Read(ctx)
		if err != nil {
			return s, err
		}
		s.used = 0
		for i, instance := range now {
			used, _ := plant.Activity(first[i], instance)
			s.allotted, s.used = s.allotted+float64(instance.Limit)/float64(looks), s.used+used
		}
	}
	return s, nil
}
