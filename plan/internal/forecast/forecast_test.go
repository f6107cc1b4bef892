package forecast

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vrebalance/vrb/plan/internal/tuning"
)

func TestForecastsTheNextValue(t *testing.T) {
	const steps, noise = 100, 0.01
	for name, c := range map[string]struct {
		course func(step float64) float64
		jumps  int
	}{
		"level": {course: func(float64) float64 { return 3 }},
		"ramp":  {course: func(step float64) float64 { return 0.04 * step }},
		"jump":  {course: func(step float64) float64 { return math.Floor(step / 97) }, jumps: 1},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		series := make([]float64, steps)
		for i := range series {
			series[i] = c.course(float64(i)) + noise*random.NormFloat64()
		}
		got, want := Trend(series, 0.03, tuning.Default().Forecast), c.course(steps)
		if math.Abs(got.Next-want) > 2*noise || got.Spread < noise/2 || got.Spread > 2*noise || len(got.Jumps) != c.jumps {
			t.Errorf("%s: got %+v, want %v", name, got, want)
		}
	}
}

func TestDoubtsAJumpThatHasOnlyJustCome(t *testing.T) {
	if got := Level([]float64{0, 0, 0, 0, 0, 1}, 0.03, tuning.Default().Forecast); got.Next != 1 || got.Spread < 0.1 {
		t.Errorf("got %+v", got)
	}
}
