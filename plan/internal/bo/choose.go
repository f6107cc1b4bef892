package bo

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// Keeps reports whether limits are safe enough to be left alone. That is a
// little less safe than new ones must be, or noise would change them all the time.
func (p *Problem) Keeps(limits []lang.Millicores) bool {
	return p.avoidableRisk(floatsOf(limits)) <= p.model.record.Tuning.Risk.Leeway*p.allowed
}

// Range gives limits from barely above the demand to about three times it, in
// order, each split between the workers as a solution would be.
func (p *Problem) Range() [][]lang.Millicores {
	const leanest, richest, growth = 0.03, 2, 1.12
	line := p.headroomLine()
	var all [][]lang.Millicores
	for headroom := leanest; headroom < richest; headroom *= growth {
		all = append(all, millicoresOf(line.at(headroom)))
	}
	return slices.CompactFunc(all, slices.Equal)
}

// Solve gives the cheapest limits that keep the chance of a miss within the
// budget's share, or those beyond which more CPU is not known to help. It
// searches along the line on which one more millicore buys the same from every worker.
func (p *Problem) Solve() []lang.Millicores {
	const rounds, leanest, richest = 14, 1e-3, 100
	line := p.headroomLine()
	// Where one worker is stuck at its bound, CPU for the others is soon wasted.
	best := p.nominalPressure(line.at(richest)) + p.model.record.Tuning.Search.NearEnough
	accepts := func(limits []float64) bool {
		pressure := p.nominalPressure(limits)
		return pressure <= best || pressure <= p.model.latency.boldest && p.avoidableRisk(limits) <= p.allowed
	}
	low, high := leanest, float64(richest)
	for range rounds {
		if middle := math.Sqrt(low * high); accepts(line.at(middle)) {
			high = middle
		} else {
			low = middle
		}
	}
	return millicoresOf(line.at(high))
}

// line is limits of the form base + k·direction, in whole steps and within bounds.
type line struct {
	base, direction []float64
	bounds          []Bounds
	step, busiest   float64
}

func (p *Problem) headroomLine() line {
	l := line{base: floatsOf(p.Demand), step: float64(p.model.step), bounds: p.model.bounds, busiest: p.model.record.Tuning.Search.Busiest}
	var demand, length float64
	for w, use := range l.base {
		// Waits add in squares and fall with headroom, so this split is the cheapest.
		l.direction = append(l.direction, math.Pow(p.model.latency.bursts[w]*use, 2.0/3))
		demand, length = demand+use, length+l.direction[w]
	}
	for w := range l.direction {
		l.direction[w] *= demand / length
	}
	return l
}

func (l line) at(k float64) []float64 {
	limits := make([]float64, len(l.base))
	for w, base := range l.base {
		steps := max(math.Round((base+k*l.direction[w])/l.step), math.Ceil(base/l.busiest/l.step))
		limits[w] = min(max(steps*l.step, float64(l.bounds[w].Min)), float64(l.bounds[w].Max))
	}
	return limits
}

// nominalPressure is the pressure at the peak, if all goes as expected.
func (p *Problem) nominalPressure(limits []float64) float64 {
	return p.model.latency.bursts.of(float64(p.Peak), floatsOf(p.Demand), limits)
}

// avoidableRisk is the chance of a miss that more CPU would have prevented.
func (p *Problem) avoidableRisk(limits []float64) float64 {
	return p.risk(limits, p.model.latency.ample)
}

// risk is the chance of a miss at a pressure above least.
func (p *Problem) risk(limits []float64, least float64) float64 {
	var risk float64
	for _, f := range p.futures {
		if f.overwhelms(limits) {
			risk += f.chance
		} else if pressure := p.model.latency.bursts.of(f.rate, f.use, limits); pressure > least {
			risk += f.chance * p.surface.risk(pressure, f.logRate)
		}
	}
	return risk
}

func (f future) overwhelms(limits []float64) bool {
	for w, use := range f.use {
		if use >= limits[w] {
			return true
		}
	}
	return false
}

func floatsOf[T ~int64 | ~float64](values []T) []float64 {
	floats := make([]float64, len(values))
	for i, value := range values {
		floats[i] = float64(value)
	}
	return floats
}

func millicoresOf(limits []float64) []lang.Millicores {
	whole := make([]lang.Millicores, len(limits))
	for w, limit := range limits {
		whole[w] = lang.Millicores(limit)
	}
	return whole
}
