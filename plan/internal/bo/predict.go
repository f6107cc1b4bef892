package bo

import (
	"cmp"
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Prediction is the latency to expect at the peak, and the chance of a miss at any load.
type Prediction struct {
	Median record.Milliseconds
	// Low and High have nine intervals in ten between them.
	Low, High record.Milliseconds
	Risk      lang.Share
	// Overwhelmed is set where a worker cannot keep up for as long as a peak may
	// last, so that latency has no bound. One interval's always has.
	Overwhelmed bool
}

// Predict says how limits will do. For the next interval, that includes the
// backlog which the newest has left.
func (p *Problem) Predict(limits []lang.Millicores) Prediction {
	quotas, q := floatsOf(limits), p.model.emptyQueue()
	risk := min(p.risk(quotas, math.Inf(-1)), 1)
	if p.forecast {
		q = p.model.leftQueue()
	} else if (future{use: floatsOf(p.Demand)}).overwhelms(quotas) {
		return Prediction{Risk: lang.Share(risk), Overwhelmed: true}
	}
	var latency mixture
	for _, f := range p.typicalFutures(quotas, q.costs) {
		latency = append(latency, p.outcome(f, quotas, q))
	}
	if q.age > 0 || q.brimming > 0 { // which the risk of a steady state knows nothing of
		risk = latency.tail(math.Log(float64(p.model.record.Target())))
	}
	at := func(p float64) record.Milliseconds { return record.Milliseconds(math.Exp(latency.quantile(p))) }
	return Prediction{Median: at(0.5), Low: at(0.05), High: at(0.95), Risk: lang.Share(risk)}
}

// typicalFutures are a few equally likely ones, from the least pressure to the
// most. Unless they are a forecast's, they are moved to the peak.
func (p *Problem) typicalFutures(limits, costs []float64) []future {
	const count = 30 // so that the outer twentieths have more than one each
	type ranked struct {
		future
		pressure float64
	}
	all := make([]ranked, len(p.futures))
	for i, f := range p.futures {
		rate, use := f.rate, make([]float64, len(f.use))
		if !p.forecast {
			rate = float64(p.Peak)
		}
		for w, demand := range p.model.demands {
			use[w] = costs[w] * f.use[w] * demand.line(rate) / demand.line(f.rate)
		}
		all[i] = ranked{future{chance: f.chance, rate: rate, use: use}, p.model.latency.bursts.of(rate, use, limits)}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(a.pressure, b.pressure) })
	var typical []future
	var passed float64
	for _, f := range all {
		passed += f.chance
		for passed*count > float64(len(typical))+0.5 {
			typical = append(typical, f.future)
		}
	}
	return typical
}

// outcome is the latency of a steady state, and the wait in a queue on top.
func (p *Problem) outcome(f future, limits []float64, q queue) outcome {
	m, tuned := p.model.latency, p.model.record.Tuning.Prediction
	var busiest float64
	use := make([]float64, len(f.use))
	for w, demand := range f.use {
		busiest, use[w] = max(busiest, demand/limits[w]), min(demand, tuned.Fullest*limits[w])
	}
	o := m.outcome(m.bursts.of(f.rate, use, limits), math.Log(f.rate))
	steady, wait := math.Exp(o.median), float64(q.wait(busiest))
	if busiest > tuned.Fullest {
		steady = max(steady, float64(q.brimming))
	}
	blend := func(spread float64) float64 { return (steady*spread + wait*tuned.QueueSpread) / (steady + wait) }
	return outcome{median: math.Log(steady + wait), below: blend(o.below), above: blend(o.above)}
}
