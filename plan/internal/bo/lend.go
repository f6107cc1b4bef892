package bo

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

// Under a lender the limit follows the use, so the latency no longer depends on
// the base, but on the headroom that the lender keeps. The base then only costs
// CPU where it is above the use, and is chosen from the troughs.

// headrooms are the choices, leanest first.
var headrooms = []record.Headroom{1.05, 1.25, 1.6, 2.2, 3.2, 5}

// Headroom gives the least at which a worker's stalls are expected to keep the
// misses within the budget. The chance of a miss at each has a beta posterior.
// As more headroom never hurts, a miss also counts against all leaner ones, and
// a good interval for all richer ones.
func Headroom(slo lang.SLO, recent []record.Observation, worker string, tuned *tuning.Tuning) record.Headroom {
	misses, trials := make([]float64, len(headrooms)), make([]float64, len(headrooms))
	for _, o := range recent {
		sample, _ := o.Worker(worker)
		verdict := o.Verdict(slo)
		// No headroom helps against a ceiling or a full node, or the backlog that they leave.
		capped := slices.ContainsFunc(o.Workers, history.IsCapped) || o.Latency.Value > record.MillisecondsOf(history.Queued(slo))
		if !sample.Lending.Known || sample.WarmingUp || verdict == record.Unmeasured || capped {
			continue
		}
		var miss float64
		switch {
		case !history.Stalls(sample):
		case verdict == record.Missed:
			miss = 1
		case float64(o.Latency.Value) > tuned.Lending.Close*float64(record.MillisecondsOf(slo.Latency)):
			miss = tuned.Lending.CloseMiss
		}
		had, _ := slices.BinarySearch(headrooms, sample.Lending.Value.Headroom*0.99) // it is stored rounded
		for i := range headrooms {
			misses[i] += miss * math.Pow(tuned.Lending.Spill, float64(max(i-had, 0)))
			if i >= had {
				trials[i]++
			}
		}
	}
	for i, headroom := range headrooms {
		if misses[i] <= float64(slo.Budget)*(trials[i]+float64(tuned.Risk.Credit)) {
			return headroom
		}
	}
	return headrooms[len(headrooms)-1]
}

// Trough is the lowest use that an interval shows of a worker.
func Trough(sample record.WorkerSample) record.Maybe[record.Usage] {
	if sample.Lending.Known {
		return record.Some(sample.Lending.Value.Trough)
	}
	return sample.Usage
}

// Base gives a worker's base from the one that it was observed with, which it
// keeps over a wide band so that steady load changes nothing. It needs the
// newest interval's [Trough].
func Base(r history.Record, worker int, observed record.Limit, quotas lang.Quotas) lang.Millicores {
	tuned, step := r.Tuning.Lending, quotas.Step
	under := func(trough record.Usage) lang.Millicores {
		return lang.Millicores(min(tuned.Base*float64(trough), math.MaxInt32)).RoundDown(step)
	}
	lowest := Trough(r.Newest().Workers[worker]).Value
	needed := lowest // at some time within cut_delay
	for _, in := range r.Trailing(func(in history.Interval) bool { return r.Newest().End.Sub(in.End) < quotas.CutDelay }) {
		needed = max(needed, Trough(in.Workers[worker]).Value)
	}
	if observed == record.NoLimit || float64(observed) > tuned.Wasteful*float64(needed) {
		return under(needed)
	}
	// A topology that is behind would take any base, and leave the others nothing to borrow.
	lately := r.Recent[max(len(r.Recent)-tuned.Patience, 0):]
	for _, in := range lately {
		if trough := Trough(in.Workers[worker]); trough.Known {
			lowest = min(lowest, trough.Value)
		}
	}
	if len(lately) > 1 && !r.Newest().Missed() && float64(observed) < tuned.Meagre*float64(lowest) {
		return max(under(lowest), lang.Millicores(observed))
	}
	return lang.Millicores(observed)
}
