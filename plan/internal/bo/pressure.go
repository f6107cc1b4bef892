package bo

import (
	"math"

	"github.com/vrebalance/vrb/plan/internal/history"
)

const (
	// leastPressure makes all limits that are far too loose to matter look alike.
	leastPressure = 0.002
)

// pressure boils a topology's limits down to one number that latency rises
// with, at any load. It holds each worker's burst: the events whose work arrives
// in one lump, whether as a batch or behind a pause.
//
// A worker with use d and limit q keeps events waiting for about
// burst·d²/(q·(q−d))/rate seconds, as a queue does. Along a chain the waits
// partly hide one another, since what one quota has smoothed passes the next
// freely, so they add in squares.
type pressure []float64

// of gives the log of the pressure.
func (bursts pressure) of(rate float64, use, limit []float64) float64 {
	var sum float64
	for w, burst := range bursts {
		wait := burst * congestion(use[w], limit[w])
		sum += wait * wait
	}
	return math.Log(math.Sqrt(sum)/rate + leastPressure)
}

// profile describes a point by its load and the pressure on each worker.
func (bursts pressure) profile(p point) []float64 {
	profile := make([]float64, len(bursts)+1)
	for w, burst := range bursts {
		profile[w] = math.Log(burst*congestion(p.use[w], p.limit[w])/p.rate + leastPressure)
	}
	profile[len(bursts)] = math.Log(p.rate)
	return profile
}

// congestion is d²/(q·(q−d)), carried on as a steep line where that has no end.
func congestion(use, limit float64) float64 {
	const brink = 0.99
	utilisation := use / limit
	if utilisation > brink {
		return (1 + (utilisation-brink)/(1-brink)) / (1 - brink)
	}
	return utilisation * utilisation / (1 - utilisation)
}

// burstsFromThrottling tells the workers apart: one that is throttled
// at low use is bursty.
func burstsFromThrottling(points []point) pressure {
	bursts, ceilings := make(pressure, len(points[0].use)), make([]float64, len(points[0].use))
	calmest := math.Inf(1)
	for w := range bursts {
		bursts[w], ceilings[w] = throttledBurst(points, w)
		if bursts[w] > 0 {
			calmest = min(calmest, bursts[w])
		}
	}
	if math.IsInf(calmest, 1) {
		// Nobody has been throttled yet. Expect it to begin at half the limit.
		calmest = history.ImpliedBurst(points[len(points)-1].rate, 1, 2, unseenThrottling)
	}
	for w, burst := range bursts {
		if burst == 0 {
			burst = min(calmest, ceilings[w])
		}
		bursts[w] = max(burst, 1)
	}
	return bursts
}

// unseenThrottling is one period in a minute, or near enough: less may well not show.
const unseenThrottling = 0.002

// throttledBurst gives the burst that a worker's throttling implies, or 0 if it
// has not been throttled, and the largest burst that would have gone unseen.
func throttledBurst(points []point, worker int) (burst, ceiling float64) {
	var sum, total float64
	ceiling = math.Inf(1)
	for _, p := range points {
		throttled := p.samples[worker].Throttled
		use, limit, share := p.use[worker], p.limit[worker], float64(throttled.Value)
		switch {
		case !throttled.Known || use >= limit:
		case share < unseenThrottling:
			ceiling = min(ceiling, history.ImpliedBurst(p.rate, use, limit, unseenThrottling))
		case share < 0.9:
			sum += math.Log(history.ImpliedBurst(p.rate, use, limit, share))
			total++
		}
	}
	if total == 0 {
		return 0, ceiling
	}
	return math.Exp(sum / total), ceiling
}
