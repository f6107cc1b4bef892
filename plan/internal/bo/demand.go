package bo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/forecast"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

// leastUsage keeps logarithms finite, in millicores.
const leastUsage = 0.5

// Demand is the CPU that a worker uses at any rate: a line, times a drift.
type Demand struct {
	fixed, perEvent float64
	seen            bool  // whether any interval showed it
	next, lasting   drift // over one interval, and over many
}

// drift is the belief about the log of use over what the line gives.
type drift struct{ level, spread float64 }

// Demands fits each worker's demand, from the intervals that show it.
func Demands(r history.Record) []Demand {
	intervals := slices.DeleteFunc(slices.Concat(r.Peaks, r.Recent), func(in history.Interval) bool {
		return !in.ShowsDemand() || in.Condition == history.Idle
	})
	demands := make([]Demand, len(r.Workers))
	rates, uses := make([]float64, 0, len(intervals)), make([]float64, 0, len(intervals))
	for w := range demands {
		rates, uses = rates[:0], uses[:0]
		for _, in := range intervals {
			if usage := in.Workers[w].Usage; usage.Known {
				rates, uses = append(rates, float64(in.Rate.Value)), append(uses, max(float64(usage.Value), leastUsage))
			}
		}
		if len(rates) > 0 {
			demands[w] = fitDemand(rates, uses, r.Tuning)
		}
	}
	return demands
}

// At is the use to expect in the next interval at a rate, if any has been seen.
func (d Demand) At(rate lang.Rate) record.Maybe[record.Usage] {
	if !d.seen {
		return record.Maybe[record.Usage]{}
	}
	return record.Some(record.Usage(d.line(float64(rate)) * math.Exp(d.next.level)))
}

func (d Demand) line(rate float64) float64 { return max(d.fixed+d.perEvent*rate, leastUsage) }

func fitDemand(rates, uses []float64, tuned *tuning.Tuning) Demand {
	d := fitLine(rates, uses, tuned.Demand)
	residuals := make([]float64, len(rates))
	for i, rate := range rates {
		residuals[i] = math.Log(uses[i] / d.line(rate))
	}
	next := forecast.Level(residuals, tuned.Demand.Drift, tuned.Forecast)
	d.next = drift{level: next.Next, spread: next.Spread}

	// A cost that has jumped is a new program, and the old one says little of it.
	enough, wander := tuned.Demand.Lasting, tuned.Demand.Wander
	if n := len(next.Jumps); n > 0 && len(residuals)-next.Jumps[n-1].Step >= enough {
		residuals = residuals[next.Jumps[n-1].Step:]
	}
	mean, variance := stat.PopMeanVariance(residuals, nil)
	seen := float64(len(residuals))
	d.lasting = drift{level: mean, spread: math.Sqrt((seen*variance + float64(enough)*wander*wander) / (seen + float64(enough)))}
	return d
}

// fitLine is a ridge regression of use on rate, toward the prior share.
func fitLine(rates, uses []float64, tuned tuning.Demand) Demand {
	meanRate, rateVariance := stat.PopMeanVariance(rates, nil)
	meanUse, useVariance := stat.PopMeanVariance(uses, nil)
	var covariance float64
	for i, rate := range rates {
		covariance += (rate - meanRate) * (uses[i] - meanUse) / float64(len(rates))
	}
	// From here on, both are in units of their means.
	rateVariance /= meanRate * meanRate
	covariance /= meanRate * meanUse
	unexplained := useVariance/(meanUse*meanUse) - covariance*covariance/(rateVariance+1e-12)

	evidence := float64(1+len(rates)) / max(unexplained, tuned.Drift*tuned.Drift)
	prior := 1 / (tuned.ShareSpread * tuned.ShareSpread)
	precision := prior + evidence*rateVariance
	share := min(max((prior*tuned.Share+evidence*covariance)/precision, 0), 1)
	return Demand{
		fixed:    (1 - share) * meanUse,
		perEvent: share * meanUse / meanRate,
		seen:     true,
	}
}
