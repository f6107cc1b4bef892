package bo

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/plan/internal/forecast"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/student"
)

// load is a distribution of rates, all above 0.
type load struct {
	peak     float64 // the highest that is expected rather than feared
	quantile func(p float64) float64
}

// nextLoad forecasts the rate of the next interval.
func nextLoad(r history.Record) load {
	var logRates []float64
	for _, in := range slices.Concat(lastLoaded(r.Peaks), r.Recent) {
		if in.Rate.Value > 0 {
			logRates = append(logRates, math.Log(float64(in.Rate.Value)))
		}
	}
	next := forecast.Trend(logRates, r.Tuning.Load.Spread, r.Tuning.Forecast)
	centre := next.Next + math.Log(dailyStep(r))
	landing, chance := habitualJump(logRates, next.Jumps, r.Tuning.Load.ForgivenJumps)
	return load{
		peak: math.Exp(centre),
		quantile: func(p float64) float64 {
			logRate := centre + next.Spread*student.Quantile(p)
			if p > 1-chance {
				logRate = max(logRate, landing)
			}
			return math.Exp(logRate)
		},
	}
}

// lastLoaded is the newest interval that had events, if any had.
func lastLoaded(intervals []history.Interval) []history.Interval {
	for i, in := range slices.Backward(intervals) {
		if in.Rate.Value > 0 {
			return intervals[i : i+1]
		}
	}
	return nil
}

// habitualJump gives the log rate that the load keeps jumping up to, and the
// chance that it does so in any one interval.
func habitualJump(logRates []float64, jumps []forecast.Jump, forgiven int) (landing, chance float64) {
	var landings []float64
	for _, jump := range jumps {
		if jump.Size > 0 {
			landings = append(landings, logRates[jump.Step])
		}
	}
	if len(landings) <= forgiven {
		return 0, 0
	}
	slices.Sort(landings)
	return landings[len(landings)*3/4], float64(len(landings)-forgiven) / float64(len(logRates))
}

// recordedLoad takes the rates seen since a time as the rates to come.
func recordedLoad(r history.Record, since time.Time) (load, bool) {
	type share struct{ rate, intervals float64 }
	var shares []share
	for _, in := range r.Recent {
		if in.End.After(since) && in.Rate.Known {
			shares = append(shares, share{float64(in.Rate.Value), 1})
		}
	}
	for _, hour := range r.Hours {
		if hour.Start.Before(r.Recent[0].End.Add(-r.Recent[0].Window)) && hour.Start.Add(time.Hour).After(since) {
			n, busiest := float64(hour.Intervals), float64(hour.Busiest.Rate.Value)
			shares = append(shares,
				share{float64(hour.MedianRate), 0.7 * n},
				share{float64(hour.HighRate), 0.27 * n},
				share{busiest, 0.03 * n})
		}
	}
	shares = slices.DeleteFunc(shares, func(s share) bool { return s.rate <= 0 })
	if len(shares) == 0 {
		return load{}, false
	}
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Or(cmp.Compare(a.rate, b.rate), cmp.Compare(a.intervals, b.intervals))
	})
	cumulative := make([]float64, len(shares))
	var total float64
	for i, s := range shares {
		total += s.intervals
		cumulative[i] = total
	}
	return load{
		peak: shares[len(shares)-1].rate,
		quantile: func(p float64) float64 {
			i, _ := slices.BinarySearch(cumulative, p*total)
			return shares[min(i, len(shares)-1)].rate
		},
	}, true
}
