package bo

import (
	"cmp"
	"math"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/gp"
	"github.com/vrebalance/vrb/plan/internal/tuning"
)

// trainer chooses a latency model's floor by marginal likelihood.
type trainer struct {
	tuned    *tuning.Tuning
	points   []point
	distrust []float64 // multiplies each point's noise variance
}

// floorsOf lists the floors to try, in milliseconds. One below 0 keeps the log
// from magnifying the noise in a very low latency.
func floorsOf(points []point, tuned tuning.Latency) []float64 {
	lowest := slices.MinFunc(points, func(a, b point) int { return cmp.Compare(a.latency, b.latency) }).latency
	floors := []float64{min(lowest-tuned.FloorMargin, 0)}
	for _, margins := range []float64{1, 3, 10} {
		if floor := lowest - margins*tuned.FloorMargin; tuned.Floors && floor > 0 {
			floors = append(floors, floor)
		}
	}
	return floors
}

func (t trainer) train(bursts pressure, floors []float64) *latencyModel {
	var best *latencyModel
	for _, floor := range floors {
		if m := t.fit(settings{bursts: bursts, floor: floor}); m != nil && (best == nil || m.evidence > best.evidence) {
			best = m
		}
	}
	if best == nil {
		return nil
	}
	if t.distrustOutliers(best) {
		best = cmp.Or(t.fit(best.settings), best)
	}
	return best
}

// fit gives nil if the points cannot be fitted, which takes absurd values.
func (t trainer) fit(s settings) *latencyModel {
	m := &latencyModel{settings: s, tuned: t.tuned}
	samples := make([]gp.Sample[input], len(t.points))
	n, noise := float64(len(samples)), t.tuned.Latency.Noise
	for i, p := range t.points {
		samples[i] = gp.Sample[input]{At: s.inputOf(p), Value: s.warp(p.latency), Noise: noise * noise * t.distrust[i]}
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
