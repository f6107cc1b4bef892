package bo

import (
	"math"

	"github.com/vrebalance/vrb/plan/internal/gp"
)

// residual is one interval's latency beside what the model makes of it.
type residual struct {
	pressure, age float64
	// excess is by how much it was higher when warped, and logExcess in plain logs.
	excess, logExcess float64
}

// findResiduals judges the model on every point. Those that it was fitted to,
// by index, are predicted from the others.
func (m *latencyModel) findResiduals(points []point, inputs []input, fitted []int) {
	m.least = m.tuned.Latency.FloorMargin
	for _, p := range points {
		m.least = min(m.least, p.latency)
	}
	others := m.process.LeaveOneOut()
	m.residuals = make([]residual, len(points))
	for i, p := range points {
		expected := m.priorMean(inputs[i])
		if len(fitted) > 0 && fitted[0] == i {
			expected += others[0].Mean
			fitted, others = fitted[1:], others[1:]
		} else {
			expected += m.process.Mean(inputs[i])
		}
		m.residuals[i] = residual{inputs[i].pressure, p.age, m.warp(p.latency) - expected, math.Log(p.latency) - m.logLatency(expected)}
	}
	m.scatter = m.upperScatter()
}

// upperScatter is the standard deviation of the warped noise, going by its upper
// side, where the misses are. So that one outlier can do little, the largest
// residual counts for little more than the next.
func (m *latencyModel) upperScatter() float64 {
	tuned := m.tuned.Scatter
	var squares, wildest float64
	next := tuned.Wildest
	for _, r := range m.residuals {
		excess := max(r.excess, 0)
		squares += excess * excess
		wildest, next = max(wildest, excess), max(next, min(wildest, excess))
	}
	squares -= max(wildest*wildest-next*next, 0)
	return math.Sqrt((tuned.PriorWeight*tuned.Prior*tuned.Prior + 2*squares) / (tuned.PriorWeight + float64(len(m.residuals))))
}

// logLatency undoes the warp. A floor below 0 must not make for a latency near 0.
func (m *latencyModel) logLatency(warped float64) float64 {
	return math.Log(max(m.unwarp(warped), m.least))
}

// outcome takes the spread on each side from the model's own errors on that
// side, above all the latest and those near the pressure, and adds its doubt of the curve.
func (m *latencyModel) outcome(pressure, logRate float64) outcome {
	type side struct{ squares, weight float64 }
	tuned := m.tuned.Prediction
	mean, doubt := m.curve(pressure, logRate)
	median := m.logLatency(mean)
	prior := tuned.Prior * (1 - max(m.floor, 0)/math.Exp(median)) // the floor does not vary
	below := side{prior * prior, 1}
	above := below
	for _, r := range m.residuals {
		distance, age := (r.pressure-pressure)/tuned.Width, r.age/tuned.Spell
		weight, s := gp.RationalQuadratic(2*distance*distance)*(1+tuned.Recency/(1+age*age)), &below
		if r.logExcess > 0 {
			s = &above
		}
		s.squares, s.weight = s.squares+weight*r.logExcess*r.logExcess, s.weight+weight
	}
	return outcome{
		median: median,
		below:  math.Hypot(math.Sqrt(below.squares/below.weight), median-m.logLatency(mean-doubt)),
		above:  math.Hypot(tuned.Surprise*math.Sqrt(above.squares/above.weight), m.logLatency(mean+doubt)-median),
	}
}
