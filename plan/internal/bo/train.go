package bo

import (
	"cmp"
	"math"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/gp"
	"github.com/vrebalance/vrb/plan/internal/tuning"
)

// trainer chooses a latency model's settings by marginal likelihood, one at a time.
type trainer struct {
	tuned    *tuning.Tuning
	points   []point
	distrust []float64 // multiplies each point's noise variance
}

// floor is a candidate, with the log of its prior probability.
type floor struct{ latency, prior float64 }

// floorsOf lists the floors to try. Where the lowest latency was seen with no
// throttling, nearly all of it is floor. Otherwise lean toward none, which
// makes for smaller cuts.
func floorsOf(points []point, tuned tuning.Latency) []floor {
	lowest := slices.MinFunc(points, func(a, b point) int { return cmp.Compare(a.latency, b.latency) })
	// A floor below 0 keeps the log from magnifying noise in a very low latency.
	least := tuned.FloorMargin
	floors := []floor{{latency: min(lowest.latency-least, 0)}}
	for _, margin := range []float64{least, 3 * least, 10 * least} {
		if tuned.Floors && lowest.latency > margin {
			candidate := floor{latency: lowest.latency - margin}
			if !lowest.calm {
				candidate.prior = -tuned.FloorDoubt * (1 + math.Log(lowest.latency/margin))
			}
			floors = append(floors, candidate)
		}
	}
	return floors
}

func (t trainer) train(bursts pressure, floors []floor) *latencyModel {
	usualNoise, factor := t.tuned.Latency.Noise, t.tuned.Latency.NoiseRange
	var best *latencyModel
	bestScore := math.Inf(-1)
	for _, floor := range floors {
		// Noise that is a fixed share of the latency grows as the floor takes more of it.
		for _, noise := range slices.Compact([]float64{usualNoise, usualNoise / factor, usualNoise * factor}) {
			m := t.fit(settings{bursts: bursts, floor: floor.latency, noise: noise})
			if m == nil {
				continue
			}
			if score := m.evidence + floor.prior - math.Abs(math.Log(noise/usualNoise)); score > bestScore {
				best, bestScore = m, score
			}
		}
	}
	if best == nil {
		return nil
	}
	if t.distrustOutliers(best) {
		best = cmp.Or(t.fit(best.settings), best)
	}
	return t.refineBursts(best)
}

// fit gives nil if the points cannot be fitted, which takes absurd values.
func (t trainer) fit(s settings) *latencyModel {
	m := &latencyModel{settings: s, tuned: t.tuned, distrust: t.distrust}
	samples := make([]gp.Sample[input], len(t.points))
	n := float64(len(samples))
	for i, p := range t.points {
		samples[i] = gp.Sample[input]{At: s.inputOf(p), Value: s.warp(p.latency), Noise: s.noise * s.noise * t.distrust[i]}
		m.centre += samples[i].At.pressure / n
		m.offset += samples[i].Value / n
	}
	for i := range samples {
		samples[i].Value -= m.priorMean(samples[i].At)
	}
	var err error
	if m.process, err = gp.Fit(m.kernel, samples); err != nil {
		return nil
	}
	// The last term undoes the warp, so that floors can be compared.
	if m.evidence = m.process.LogLikelihood() - n*m.offset; math.IsNaN(m.evidence) {
		return nil
	}
	return m
}

// distrustOutliers gives more noise to the points that the others contradict,
// as a likelihood with heavy tails would.
func (t trainer) distrustOutliers(m *latencyModel) (found bool) {
	tolerated := t.tuned.Latency.Outlier
	for i, others := range m.process.LeaveOneOut() {
		p := t.points[i]
		if p.missed && t.beyondOthers(m, p) {
			continue
		}
		surprise := m.warp(p.latency) - m.priorMean(m.inputOf(p)) - others.Mean
		if excess := surprise * surprise / (tolerated * tolerated * others.Variance); excess > 1 {
			t.distrust[i], found = excess*excess, true
		}
	}
	return found
}

// beyondOthers reports whether few points have as much pressure as p. A miss
// there is more likely the cliff than an outlier.
func (t trainer) beyondOthers(m *latencyModel, p point) bool {
	pressure, higher := m.inputOf(p).pressure, 0
	for _, other := range t.points {
		if m.inputOf(other).pressure > pressure {
			higher++
		}
	}
	return higher < t.tuned.Latency.CliffPoints
}

// refineBursts moves each burst from its guess toward what the latencies say,
// and notes how much doubt is left.
func (t trainer) refineBursts(m *latencyModel) *latencyModel {
	width := t.tuned.Burst.Doubt
	doubts := slices.Repeat([]float64{width}, len(m.bursts))
	m.doubts = doubts
	if len(t.points) < t.tuned.Burst.FewestPoints || len(m.bursts) == 1 {
		return m
	}
	for _, w := range costliest(t.points[len(t.points)-1], t.tuned.Burst.Refined) {
		scaled := func(logFactor float64) *latencyModel {
			s := m.settings
			s.bursts = slices.Clone(s.bursts)
			s.bursts[w] *= math.Exp(logFactor)
			return cmp.Or(t.fit(s), m)
		}
		// Through three values of the log posterior goes one parabola.
		below, above := scaled(-width).evidence, scaled(width).evidence
		precision := (1 + max(2*m.evidence-below-above, 0)) / (width * width)
		shift := min(max((above-below)/(2*width)/precision, -2*width), 2*width)
		doubts[w] = 1 / math.Sqrt(precision)
		if moved := scaled(shift); moved.evidence-shift*shift/(2*width*width) > m.evidence {
			m = moved
		}
	}
	m.doubts = doubts
	return m
}

// costliest gives the workers with most headroom, where a better burst could save most.
func costliest(p point, most int) []int {
	workers := make([]int, len(p.use))
	for w := range workers {
		workers[w] = w
	}
	slices.SortStableFunc(workers, func(a, b int) int { return cmp.Compare(p.limit[b]-p.use[b], p.limit[a]-p.use[a]) })
	return workers[:min(most, len(workers))]
}
