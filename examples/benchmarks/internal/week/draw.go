package week

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/lang"
)

const (
	leastPeak, mostPeak = 40, 1200 // millicores
	// mostPerOperator leaves a thread, which has one core, room for its queue.
	mostPerOperator = 650
	// servedPerSecond is the mean over all operators, and sets what a week costs to simulate.
	servedPerSecond = 90
)

// drawing is a week in the making.
type drawing struct {
	*Week
	dice
}

// Draw makes the week of a seed. It draws again until some limits hold an SLO
// of a second or less.
func Draw(ctx context.Context, seed uint64) (*Week, error) {
	dice := dice{rand.New(rand.NewPCG(seed, sevenDays))}
	// These outlast a second draw, which would otherwise favour short chains.
	workers, limits := dice.count(1, 5), pick(dice, generous, generous, generous, generous, generous, absent, absent, tight, saturated, saturated)
	for {
		d := drawing{&Week{Seed: seed, start: dice.IntN(sevenDays), Load: make([]float64, sevenDays+dice.count(10, 3*hour))}, dice}
		d.drawLoad(limits == saturated)
		d.drawWorkers(workers)
		d.drawEvents()
		d.drawSizes()
		d.drawLimits(limits)
		if holdable, err := d.drawSLO(ctx); holdable || err != nil {
			return d.Week, err
		}
	}
}

func (d drawing) note(format string, args ...any) {
	d.Traits = append(d.Traits, fmt.Sprintf(format, args...))
}

func (d drawing) anyWorker() *Worker { return &d.Workers[d.IntN(len(d.Workers))] }

func (d drawing) drawWorkers(count int) {
	d.Batch, d.Drift = pick(d.dice, 1, 2, 5, 10, 10, 20, 50), pick[lang.Share](d.dice, 0.03, 0.03, 0.05)
	d.note("batch %d, drift %.0f%%", d.Batch, 100*d.Drift)
	for i := range count {
		d.Workers = append(d.Workers, Worker{
			Name: fmt.Sprint("w", i+1), base: lang.DefaultWorkerSimulation(),
			release: throughout(d, 1.0), job: throughout(d, 1.0), overhead: throughout(d, 0.0), replicas: throughout(d, 1),
		})
	}
	if last := &d.Workers[count-1]; count >= 3 && d.chance(0.4) {
		last.Side = true
		d.note("%s on a side branch", last.Name)
	}
	if d.chance(0.3) {
		k := d.anyWorker()
		k.base.Pause, k.base.PauseEvery = time.Duration(d.count(40, 200))*time.Millisecond, time.Duration(d.count(10, 60))*time.Second
		d.note("%s pauses %v every %v", k.Name, k.base.Pause, k.base.PauseEvery)
	}
	switch k := d.anyWorker(); {
	case d.chance(0.25):
		k.window = window{batches: d.count(2, 4)}
		d.note("%s has a window of %d batches", k.Name, k.window.batches)
	case d.chance(0.2):
		k.window = window{batches: d.count(10, 60), aside: true}
		d.note("%s aggregates windows of %d batches", k.Name, k.window.batches)
	}
}

func throughout[T any](d drawing, value T) []T { return slices.Repeat([]T{value}, d.Minutes()) }

// drawSizes gives each worker its peak, whatever load, job and release make it.
func (d drawing) drawSizes() {
	operators := 0
	for i := range d.Workers {
		k := &d.Workers[i]
		// The larger of two draws, since small workers weigh little in a total.
		peak := min(max(d.between(leastPeak, mostPeak), d.between(leastPeak, mostPeak)), mostPeak-slices.Max(k.overhead))
		peak -= float64(k.base.Overhead)
		highest := 0.0
		for minute, load := range d.Load {
			highest = max(highest, load*k.factor(minute, asOfToday))
		}
		k.busy, k.operators = peak/highest, int(math.Ceil(peak/mostPerOperator))
		operators += k.operators
	}
	batches := servedPerSecond * d.between(0.8, 1.25) / float64(operators) / stat.Mean(d.Load, nil)
	d.Rate = lang.Rate(batches * float64(d.Batch))
}

// headroom is how the limits of the record compare with the peak.
type headroom string

const (
	generous  headroom = "generous"
	absent    headroom = "no"
	tight     headroom = "tight"
	saturated headroom = "saturated"
)

func (d drawing) drawLimits(h headroom) {
	d.note("%s limits", h)
	starved := d.IntN(len(d.Workers))
	for i := range d.Workers {
		demand := slices.Sorted(slices.Values(d.demand(i, asRecorded)))
		peak, limit := slices.Max(demand), &d.Workers[i].Limit
		switch {
		case h == absent:
		case h == tight:
			*limit = lang.Millicores(peak * d.between(1.2, 1.7)).RoundUp(50)
		case h == saturated && i == starved:
			// Above the mean, so that the backlog drains between the peaks.
			*limit = lang.Millicores(max(demand[len(demand)*98/100]*d.between(0.8, 0.97), 1.15*stat.Mean(demand, nil))).RoundUp(10)
		default:
			*limit = lang.Millicores(peak * d.between(2, 4)).RoundUp(500)
		}
	}
}
