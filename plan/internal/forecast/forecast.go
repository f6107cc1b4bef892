// Package forecast predicts the next value of a series that wanders, ramps and
// now and then jumps, and says how wrong it has lately been.
//
// It is meant for logarithms, so that every error is relative.
package forecast

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/plan/internal/tuning"
)

// Forecast is the belief about a series' next value.
type Forecast struct {
	Next   float64
	Spread float64 // the standard deviation of the error
	// Jumps are the steps at which the series left its course, in order.
	Jumps []Jump
}

// Jump is a change too sudden to be noise or trend.
type Jump struct {
	Step int // an index into the series
	Size float64
}

// gains say how much of an error goes into the level, and into the trend.
type gains struct{ level, trend float64 }

var (
	levelGains = []gains{{0.5, 0}, {0.15, 0}, {0.3, 0}, {0.75, 0}, {1, 0}}
	trendGains = append(slices.Clip(levelGains), gains{0.3, 0.04}, gains{0.5, 0.1}, gains{0.75, 0.25}, gains{1, 0.5})
)

// Level forecasts a series that has no trends. It needs one value at least, and
// expects errors of the given spread until it has seen some.
func Level(series []float64, spread float64, tuned tuning.Forecast) Forecast {
	return best(series, spread, levelGains, &tuned)
}

// Trend is [Level] for a series that may keep rising or falling.
func Trend(series []float64, spread float64, tuned tuning.Forecast) Forecast {
	return best(series, spread, trendGains, &tuned)
}

// best smooths the series with each pair of gains, and keeps the one that has
// lately erred least.
func best(series []float64, spread float64, candidates []gains, tuned *tuning.Forecast) Forecast {
	threshold := jumpThreshold(series, spread, tuned)
	var chosen smoother
	for i, g := range candidates {
		s := smoother{tuned: tuned, gains: g, threshold: threshold, level: series[0]}
		s.errors = fading{keep: tuned.Memory, sum: spread * spread, weight: 1}
		for step := 1; step < len(series); step++ {
			s.update(step, series[step])
		}
		if i == 0 || s.loss() < chosen.loss() {
			chosen = s
		}
	}
	return chosen.forecast(len(series) - 1)
}

// jumpThreshold is the error beyond which a value starts a new course.
func jumpThreshold(series []float64, spread float64, tuned *tuning.Forecast) float64 {
	const medianToDeviation = 1.48
	changes := []float64{spread, spread}
	for i := max(len(series)-tuned.JumpWindow, 1); i < len(series); i++ {
		changes = append(changes, math.Abs(series[i]-series[i-1]))
	}
	slices.Sort(changes)
	return max(tuned.JumpDeviations*medianToDeviation*changes[len(changes)/2], tuned.SmallestJump)
}

// smoother is Holt's method with a damped trend, which starts afresh at a jump.
type smoother struct {
	tuned        *tuning.Forecast
	gains        gains
	threshold    float64
	level, trend float64
	sinceJump    int
	errors       fading // squared, less the jumps
	penalty      float64
	jumps        []Jump
}

func (s *smoother) update(step int, value float64) {
	s.trend *= s.tuned.Damping
	s.level += s.trend
	miss := value - s.level
	s.penalty *= s.tuned.Memory
	if math.Abs(miss) > s.threshold {
		s.jumps = append(s.jumps, Jump{Step: step, Size: miss})
		s.level, s.trend, s.sinceJump = value, 0, 0
		s.penalty += s.threshold * s.threshold
		return
	}
	// Until a course has a few values, their mean is a better level than the first.
	s.sinceJump++
	gain := s.gains.level
	if s.tuned.MeanAfterJump {
		gain = max(gain, 1/float64(s.sinceJump+1))
	}
	s.level += miss * gain
	s.trend += miss * s.gains.trend
	s.errors.add(miss * miss)
}

func (s *smoother) loss() float64 {
	return (s.errors.sum + s.penalty) / s.errors.weight
}

func (s *smoother) forecast(last int) Forecast {
	variance := s.errors.mean()
	if n := len(s.jumps); n > 0 && s.jumps[n-1].Step == last {
		// The jump may have come late in its step, or may be undone in the next.
		doubt := s.jumps[n-1].Size * s.tuned.JumpDoubt
		variance += doubt * doubt
	}
	return Forecast{Next: s.level + s.tuned.Damping*s.trend, Spread: math.Sqrt(variance), Jumps: s.jumps}
}

// fading is a mean in which older values count for less.
type fading struct{ keep, sum, weight float64 }

func (f *fading) add(value float64) {
	f.sum, f.weight = f.keep*f.sum+value, f.keep*f.weight+1
}

func (f *fading) mean() float64 { return f.sum / f.weight }
