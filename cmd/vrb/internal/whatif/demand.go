package whatif

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// saturated is the throttling beyond which use says nothing of demand.
	saturated = 0.9
	// leastVariation is how far the rate must vary, as a share of its mean, to
	// tell a worker's overhead from its cost.
	leastVariation = 0.1
	// mostOverhead keeps a share of the use growing with the load, whatever the fit.
	mostOverhead = 0.9
)

// demand is a worker's CPU use as a line: overhead + cost × the topology's rate.
type demand struct {
	overhead lang.Millicores
	cost     time.Duration
}

func (d demand) cores(rate lang.Rate) float64 { return d.cost.Seconds() * float64(rate) }

// fitDemand gives a worker's demand on its node, wherever it was observed. It
// keeps the simulation block's overhead where the observations cannot show one.
func (s *Scenario) fitDemand(observations []record.Observation, w lang.Worker) (demand, bool) {
	var rates, uses []float64
	for _, o := range observations {
		if sample, _ := o.Worker(w.ID.Worker); o.Rate.Or(0) > 0 && sample.Usage.Known && isSteady(sample) {
			rates, uses = append(rates, float64(o.Rate.Value)), append(uses, float64(sample.Usage.Value)*s.slowdown(sample.Node, w.Node))
		}
	}
	if len(rates) == 0 {
		return demand{}, false
	}
	fixed, meanRate, meanUse := float64(w.Simulation.Overhead), stat.Mean(rates, nil), stat.Mean(uses, nil)
	if stat.PopStdDev(rates, nil) >= leastVariation*meanRate {
		fixed, _ = stat.LinearRegression(rates, uses, nil, false)
	}
	fixed = min(max(fixed, 0), mostOverhead*meanUse)
	cost := (meanUse - fixed) / 1000 / meanRate
	return demand{overhead: lang.Millicores(math.Round(fixed)), cost: max(time.Duration(cost*float64(time.Second)), 1)}, true
}

// slowdown is how many times as much CPU the same work takes on another node.
func (s *Scenario) slowdown(from, to string) float64 {
	before, known := s.config.Node(from)
	if after, _ := s.config.Node(to); known {
		return before.Speed / after.Speed
	}
	return 1
}

func isSteady(sample record.WorkerSample) bool {
	return !sample.WarmingUp && sample.Throttled.Or(0) <= saturated
}

func peakRate(observations []record.Observation) (peak lang.Rate) {
	for _, o := range observations {
		peak = max(peak, o.Rate.Or(0))
	}
	return peak
}

// isTelling reports whether an interval's latency can be set beside a simulated one.
func isTelling(o record.Observation, slo lang.SLO) bool {
	return o.Rate.Or(0) > 0 && o.Verdict(slo) != record.Unmeasured && !o.AtLeast &&
		!slices.ContainsFunc(o.Workers, func(w record.WorkerSample) bool { return !w.Limit.Known || w.GuardRaises > 0 || !isSteady(w) })
}
