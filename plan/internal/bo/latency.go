package bo

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/gp"
	"github.com/vrebalance/vrb/plan/internal/tuning"
)

// input is where the Gaussian process is asked for a latency.
type input struct {
	pressure, logRate, age float64
}

// settings turn a point into an input and a value.
type settings struct {
	bursts pressure
	floor  float64 // the latency that no CPU removes, in milliseconds
}

// latencyModel is a Gaussian process over log(latency − floor).
type latencyModel struct {
	settings
	tuned   *tuning.Tuning
	process *gp.Process[input]
	centre  float64 // the mean pressure of the points fitted
	offset  float64 // the prior mean there
	// evidence is the log of the marginal likelihood of the latencies themselves.
	evidence float64

	residuals []residual
	scatter   float64 // the standard deviation of the warped noise
	least     float64 // the lowest latency to predict, in milliseconds
	// More CPU is of no use below the pressure ample, and none above boldest may be tried.
	ample, boldest float64
}

func fitLatency(points []point, tuned *tuning.Tuning) (*latencyModel, bool) {
	bursts := burstsFromThrottling(points)
	chosen := informative(points, bursts, tuned.Latency)
	t := trainer{tuned: tuned, points: make([]point, len(chosen)), distrust: slices.Repeat([]float64{1}, len(chosen))}
	for i, index := range chosen {
		t.points[i] = points[index]
	}
	m := t.train(bursts, floorsOf(points, tuned.Latency))
	if m == nil {
		return nil, false
	}
	inputs := make([]input, len(points))
	for i, p := range points {
		inputs[i] = m.inputOf(p)
	}
	m.findResiduals(points, inputs, chosen)
	m.findRange(points, inputs)
	return m, true
}

func (s settings) inputOf(p point) input {
	return input{pressure: s.bursts.of(p.rate, p.use, p.limit), logRate: math.Log(p.rate), age: p.age}
}

// warp gives the value that the process has for a latency.
func (s settings) warp(latency float64) float64 { return math.Log(max(latency-s.floor, leastLatency)) }

func (s settings) unwarp(value float64) float64 { return max(s.floor+math.Exp(value), 0) }

// kernel sums an unknown level, a smooth curve, and a slow wander in time
// that lets the model follow a machine as it changes.
func (m *latencyModel) kernel(a, b input) float64 {
	prior := &m.tuned.Latency
	pressure, rate, age := (a.pressure-b.pressure)/prior.PressureLength, (a.logRate-b.logRate)/prior.RateLength, (a.age-b.age)/prior.AgeLength
	return 1 +
		prior.CurveSpread*prior.CurveSpread*gp.RationalQuadratic(pressure*pressure+rate*rate) +
		prior.WanderSpread*prior.WanderSpread*gp.RationalQuadratic(age*age)
}

func (m *latencyModel) priorMean(at input) float64 {
	return m.offset + m.tuned.Latency.Slope*(at.pressure-m.centre)
}

// curve gives the warped latency to expect of the next interval, and the
// standard deviation of that belief, noise aside.
func (m *latencyModel) curve(pressure, logRate float64) (mean, doubt float64) {
	at := input{pressure: pressure, logRate: logRate, age: -1}
	belief := m.process.Predict(at)
	return m.priorMean(at) + belief.Mean, math.Sqrt(belief.Variance)
}

// findRange bounds the search by what has been observed, and never by the live
// limits, so that planning twice gives one answer.
func (m *latencyModel) findRange(points []point, inputs []input) {
	lowest, highestMet := math.Inf(1), math.Inf(-1)
	highestCalm, lowestThrottled := math.Inf(-1), math.Inf(1)
	for i, p := range points {
		pressure := inputs[i].pressure
		lowest = min(lowest, pressure)
		if !p.missed {
			highestMet = max(highestMet, pressure)
		}
		if p.calm {
			highestCalm = max(highestCalm, pressure)
		} else {
			lowestThrottled = min(lowestThrottled, pressure)
		}
	}
	stride := math.Log(m.tuned.Search.Stride)
	m.ample = max(lowest-stride, math.Log(2*leastPressure))
	if !math.IsInf(highestCalm, -1) {
		m.ample = max(m.ample, min(highestCalm+m.tuned.Search.Creep, lowestThrottled))
	}
	m.boldest = max(highestMet+stride, lowest, m.ample)
}
