package week

import (
	"context"
	"slices"
	"time"
)

const (
	probeMinutes = 12
	// probeMargin covers the bad luck that so short a probe does not meet.
	probeMargin = 1.15
)

// drawSLO picks among the SLOs that the week can hold, mostly the tightest.
func (d drawing) drawSLO(ctx context.Context) (holdable bool, err error) {
	worst, err := d.worstWithoutLimits(ctx)
	if err != nil {
		return false, err
	}
	delayed := 0.0 // of the SLO
	if d.chance(0.2) {
		delayed = d.between(0.35, 0.65)
	}
	slos := slices.DeleteFunc([]float64{100, 150, 200, 300, 500, 750, 1000}, func(ms float64) bool { return ms*(1-delayed) < probeMargin*worst })
	if len(slos) == 0 {
		return false, nil
	}
	slo := slos[min(d.IntN(len(slos)), d.IntN(len(slos)))]
	d.SLO, d.Delay = time.Duration(slo)*time.Millisecond, time.Duration(slo*delayed)*time.Millisecond
	if d.note("SLO %v", d.SLO); d.Delay > 0 {
		d.note("delay %v", d.Delay)
	}
	return true, nil
}

// worstWithoutLimits is the highest latency, in milliseconds, at each worker's
// peak and at the lowest load, when a window is slowest to fill.
func (w *Week) worstWithoutLimits(ctx context.Context) (worst float64, err error) {
	hardest := []int{slices.Index(w.Load, slices.Min(w.Load)), slices.Index(w.Load, slices.Max(w.Load))}
	for i, k := range w.Workers {
		perEvent := make([]float64, w.Minutes())
		for minute, load := range w.Load {
			perEvent[minute] = load * k.factor(minute, asOfToday)
		}
		demand := w.Demand(i)
		hardest = append(hardest, slices.Index(perEvent, slices.Max(perEvent)), slices.Index(demand, slices.Max(demand)))
	}
	slices.Sort(hardest)
	run, err := w.Start(ctx, make(Limits, len(w.Workers)))
	if err != nil {
		return 0, err
	}
	for _, minute := range slices.Compact(hardest) {
		for range probeMinutes {
			run.next = minute
			seen, err := run.Step(ctx)
			if err != nil {
				return 0, err
			}
			worst = max(worst, seen.Latency)
		}
	}
	return worst, nil
}
