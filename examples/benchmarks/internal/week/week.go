// Package week draws weeks in the life of a topology, records them on the
// simulator, and runs them again under other limits.
//
// A seed always gives the same week, with the same luck under any limits. It
// shares no code with the planner, which it is meant to judge.
package week

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Lengths of time, in the minutes by which a week is indexed.
const (
	hour      = 60
	day       = 24 * hour
	sevenDays = 7 * day
)

const budget lang.Share = 0.01

// Week is the truth about a little over seven days.
type Week struct {
	Seed   uint64
	Traits []string // what was drawn, for a reader
	SLO    time.Duration
	Delay  time.Duration
	Drift  lang.Share
	Batch  int
	Rate   lang.Rate // at a load of 1

	Workers []Worker
	Load    []float64 // by minute
	gaps    []span    // which the record lacks
	start   int       // minutes after a Monday's midnight
}

// Worker is one stage of the topology. The simulator has no replicas, so it
// stands for the busiest, whose cost is the whole's over their number.
type Worker struct {
	Name  string
	Limit lang.Millicores // in the record; 0 for none
	Side  bool            // fed by the first worker, and off the path of most events

	operators int     // in series, since each is one thread
	busy      float64 // the millicores that they use at a load of 1 and a cost factor of 1
	window    window
	base      lang.WorkerSimulation

	// By minute.
	release  []float64 // a factor of the cost
	job      []float64 // another
	overhead []float64 // millicores that a job adds
	replicas []int
}

// window is a tumbling window, which has none if its length is 0.
type window struct {
	batches int
	// aside feeds an aggregate of its own, whose lumps of work share the worker's quota.
	aside bool
}

// span is the minutes from one up to, and without, another.
type span struct{ from, to int }

// Limits has a limit for each worker, in the week's order. 0 is none.
type Limits []lang.Millicores

// era says which release and replicas a minute is run with.
type era bool

const (
	asRecorded era = false
	// asOfToday costs the more of what the minute did and what it would today.
	asOfToday era = true
)

// Minutes is the week's length.
func (w *Week) Minutes() int { return len(w.Load) }

// Allowed is how many minutes may miss the SLO.
func (w *Week) Allowed() int { return int(float64(budget) * float64(w.Minutes())) }

// Recorded are the limits that the week was recorded under.
func (w *Week) Recorded() (limits Limits) {
	for _, worker := range w.Workers {
		limits = append(limits, worker.Limit)
	}
	return limits
}

// CPU is the sum of the limits over today's replicas. A worker with no limit is
// charged the most that it could use.
func (w *Week) CPU(limits Limits) (total lang.Millicores) {
	for i, limit := range limits {
		if limit == 0 {
			limit = w.Workers[i].Most()
		}
		total += limit * lang.Millicores(w.Workers[i].Replicas())
	}
	return total
}

// Demand is the millicores that a worker asks for in each minute of the rerun,
// before chance and drift.
func (w *Week) Demand(worker int) []float64 { return w.demand(worker, asOfToday) }

func (w *Week) demand(worker int, e era) []float64 {
	k := w.Workers[worker]
	idle := float64(k.base.Overhead) + 1000*k.base.Pause.Seconds()/k.base.PauseEvery.Seconds()
	demand := make([]float64, w.Minutes())
	for minute, load := range w.Load {
		demand[minute] = idle + k.overhead[minute] + load*k.busy*k.factor(minute, e)
	}
	return demand
}

func (w *Week) inGap(minute int) bool {
	return slices.ContainsFunc(w.gaps, func(gap span) bool { return gap.from <= minute && minute < gap.to })
}

// Replicas is today's number.
func (k Worker) Replicas() int { return k.replicas[len(k.replicas)-1] }

// Most is a core for each thread, above which a limit changes nothing.
func (k Worker) Most() lang.Millicores {
	threads := k.operators + 1 // the overhead has its own
	if k.window.aside {
		threads += 2
	}
	return 1000 * lang.Millicores(threads)
}

func (k Worker) factor(minute int, e era) float64 {
	at := func(minute int) float64 { return k.release[minute] / float64(k.replicas[minute]) }
	if e == asOfToday {
		return k.job[minute] * max(at(minute), at(len(k.release)-1))
	}
	return k.job[minute] * at(minute)
}

// HasBackgroundJob reports whether some job runs beside the events, in a thread of its own.
func (w *Week) HasBackgroundJob() bool {
	return slices.ContainsFunc(w.Workers, func(k Worker) bool { return slices.ContainsFunc(k.overhead, func(m float64) bool { return m > 0 }) })
}
