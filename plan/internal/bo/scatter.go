package bo

import "math"

// residual is how far one interval's warped latency was from the model's.
type residual struct {
	pressure float64
	excess   float64
	weight   float64
}

// findResiduals judges the model on every point. Those that it was fitted to,
// by index, are predicted from the others.
func (m *latencyModel) findResiduals(points []point, inputs []input, fitted []int) {
	others := m.process.LeaveOneOut()
	m.residuals = make([]residual, len(points))
	for i, p := range points {
		r := residual{pressure: inputs[i].pressure, weight: 1 / (1 + p.age/m.tuned.Scatter.HalfLife)}
		r.excess = m.warp(p.latency) - m.priorMean(inputs[i])
		if len(fitted) > 0 && fitted[0] == i {
			// With no other point near, a residual is ignorance rather than noise.
			if m.tuned.Scatter.Ignorance {
				r.weight *= min(2*m.noise*m.noise/(others[0].Variance-m.noise*m.noise*(m.distrust[len(m.distrust)-len(fitted)]-1)), 1)
			}
			r.excess -= others[0].Mean
			fitted, others = fitted[1:], others[1:]
		} else {
			r.excess -= m.process.Mean(inputs[i])
		}
		m.residuals[i] = r
	}
	m.tameWildest()
}

// tameWildest bounds what one outlier can do: the largest residual counts for
// little more than the next.
func (m *latencyModel) tameWildest() {
	wildest, next := &m.residuals[0], m.tuned.Scatter.Wildest
	for i := range m.residuals[1:] {
		r := &m.residuals[i+1]
		if r.excess > wildest.excess {
			r, wildest = wildest, r
		}
		next = max(next, r.excess)
	}
	wildest.excess = min(wildest.excess, next)
}

// scatter is the standard deviation of the noise near a pressure. Latency is
// steady where limits are loose and wild where they are tight, and seldom
// symmetric, so this looks only at nearby residuals, and at their upper side.
func (m *latencyModel) scatter(pressure float64) float64 {
	tuned := m.tuned.Scatter
	sum, total := tuned.PriorWeight*tuned.Prior*tuned.Prior, tuned.PriorWeight
	for _, r := range m.residuals {
		distance := (r.pressure - pressure) / tuned.Width
		nearness := 1 / (1 + distance*distance/2)
		weight := r.weight * nearness * nearness
		excess := max(r.excess, 0)
		sum += weight * 2 * excess * excess
		total += weight
	}
	return math.Sqrt(sum / total)
}
