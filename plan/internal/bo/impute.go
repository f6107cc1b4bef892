package bo

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// usageKnown reports whether every worker's use was measured in some steady interval.
func usageKnown(r history.Record) bool {
	for w := range r.Workers {
		if !measured(r, w) {
			return false
		}
	}
	return true
}

func measured(r history.Record, worker int) bool {
	has := func(in history.Interval) bool {
		return in.Condition == history.Steady && in.Workers[worker].Usage.Known
	}
	return slices.ContainsFunc(r.Recent, has) || slices.ContainsFunc(r.Peaks, has)
}

// imputeUsage gives a copy of the record in which workers of unknown use have
// one in proportion to the rate, so that limits and latency can still be learnt from.
func imputeUsage(r history.Record, bounds []Bounds) history.Record {
	perEvent := make([]float64, len(r.Workers))
	for w := range r.Workers {
		if !measured(r, w) {
			perEvent[w] = assumedCost(r, w, bounds[w])
		}
	}
	fill := func(intervals []history.Interval) []history.Interval {
		intervals = slices.Clone(intervals)
		for i, in := range intervals {
			intervals[i].Workers = slices.Clone(in.Workers)
			for w, cost := range perEvent {
				if cost > 0 {
					intervals[i].Workers[w].Usage = record.Some(record.Usage(cost * float64(in.Rate.Value)))
				}
			}
		}
		return intervals
	}
	r.Recent, r.Peaks = fill(r.Recent), fill(r.Peaks)
	return r
}

// assumedCost is in millicores for each event a second, or 0 if nothing suggests one.
func assumedCost(r history.Record, worker int, bounds Bounds) float64 {
	tightestMet, loosestMissed := math.Inf(1), 0.0
	for _, in := range slices.Concat(r.Peaks, r.Recent) {
		if in.Condition != history.Steady {
			continue
		}
		allotted := float64(in.Workers[worker].Limit.Value.Or(bounds.Unlimited)) / float64(in.Rate.Value)
		if in.Missed() {
			loosestMissed = max(loosestMissed, allotted)
		} else {
			tightestMet = min(tightestMet, allotted)
		}
	}
	if math.IsInf(tightestMet, 1) {
		return r.Tuning.Demand.AssumedUtilisation * loosestMissed
	}
	return r.Tuning.Demand.AssumedUtilisation * tightestMet
}
