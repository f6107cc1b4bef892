package chain

import (
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
)

func TestArrivalsFollowTheRateWithExponentialGaps(t *testing.T) {
	const step = 100 * time.Second
	rate := func(at time.Duration) float64 { return float64(100 + 200*(at/step)) }
	due := Arrivals(rate, 2*step, 1)
	if !slices.IsSorted(due) || !slices.Equal(due, Arrivals(rate, 2*step, 1)) || slices.Equal(due, Arrivals(rate, 2*step, 2)) {
		t.Error("the arrivals are out of order, or do not follow from the seed")
	}
	before, _ := slices.BinarySearch(due, step)
	for want, part := range map[float64][]time.Duration{100: due[:before], 300: due[before:]} {
		var gaps []float64
		for i := range len(part) - 1 {
			gaps = append(gaps, want*(part[i+1]-part[i]).Seconds())
		}
		if mean, deviation := stat.MeanStdDev(gaps, nil); math.Abs(mean-1) > 0.05 || math.Abs(deviation-1) > 0.05 {
			t.Errorf("at %g a second, the gaps' mean and deviation are %.2f and %.2f of those expected", want, mean, deviation)
		}
	}
}

func TestAMeterCountsEventsOnEachSideOfTheSLO(t *testing.T) {
	m, reply := NewMeter(10, 200*time.Millisecond), httptest.NewRecorder()
	for range 3 {
		m.offer()
	}
	m.observe(200 * time.Millisecond)
	m.observe(time.Minute)
	m.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range []string{OfferedSeries + " 30", `{le="0.15"} 0`, `{le="0.2"} 10`, `{le="+Inf"} 20`, "_sum 602", "_count 20"} {
		if !strings.Contains(reply.Body.String(), line+"\n") {
			t.Errorf("no %s in:\n%s", line, reply.Body)
		}
	}
}
