package bo

import (
	"math"

	"github.com/vrebalance/vrb/plan/internal/student"
)

// surface tabulates how safe each pressure is at each rate, because the search
// asks that thousands of times.
type surface struct {
	pressures, logRates axis
	// margins are the standard deviations between the predicted latency and the
	// SLO, by rate and then by pressure.
	margins [][]float64
}

// axis is evenly spaced values, two at least.
type axis struct {
	first, step float64
	count       int
}

func newAxis(first, last, spacing float64, most int) axis {
	count := min(max(int(math.Ceil((last-first)/spacing)), 1)+1, most)
	return axis{first: first, step: max(last-first, 1e-9) / float64(count-1), count: count}
}

func (a axis) at(i int) float64 { return a.first + float64(i)*a.step }

// locate gives the cell that holds a value, or the nearest, and how far across it the value is.
func (a axis) locate(value float64) (cell int, across float64) {
	position := min(max((value-a.first)/a.step, 0), float64(a.count-1))
	cell = min(int(position), a.count-2)
	return cell, position - float64(cell)
}

func (m *latencyModel) survey(load load, target float64) surface {
	s := surface{
		pressures: newAxis(m.ample, m.boldest+1.5, 0.2, 40),
		logRates:  newAxis(math.Log(load.quantile(0.1)), math.Log(load.quantile(0.999)), 0.3, 6),
	}
	for r := range s.logRates.count {
		margins := make([]float64, s.pressures.count)
		safest := math.Inf(-1)
		// Less pressure never hurts, whatever doubt the model has where it has not been.
		for p := len(margins) - 1; p >= 0; p-- {
			mean, doubt := m.curve(s.pressures.at(p), s.logRates.at(r))
			safest = max(safest, (m.warp(target)-mean)/math.Hypot(doubt, m.scatter))
			margins[p] = safest
		}
		s.margins = append(s.margins, margins)
	}
	return s
}

// risk is the chance of a miss.
func (s surface) risk(pressure, logRate float64) float64 {
	if pressure > s.pressures.at(s.pressures.count-1) {
		return 1
	}
	p, acrossP := s.pressures.locate(pressure)
	r, acrossR := s.logRates.locate(logRate)
	between := func(a, b, across float64) float64 { return a + (b-a)*across }
	return student.Tail(between(
		between(s.margins[r][p], s.margins[r][p+1], acrossP),
		between(s.margins[r+1][p], s.margins[r+1][p+1], acrossP),
		acrossR))
}
