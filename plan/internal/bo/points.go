package bo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

// point is a steady interval, as the latency model sees it.
type point struct {
	age        float64 // in intervals
	rate       float64
	latency    float64   // in milliseconds
	use, limit []float64 // by worker, in millicores
	samples    []record.WorkerSample
	calm       bool
	missed     bool
}

// leastLatency keeps logarithms finite, in milliseconds.
const leastLatency = 1e-3

// steadyPoints gives the intervals that latency can be learnt from, oldest first.
func steadyPoints(r history.Record, bounds []Bounds) []point {
	newest := r.Newest()
	points := make([]point, 0, len(r.Peaks)+len(r.Recent))
	for _, in := range slices.Concat(r.Peaks, r.Recent) {
		// A miss that no limit had a part in says nothing of limits.
		if in.Condition != history.Steady || in.Missed() && in.Calm() {
			continue
		}
		if p, complete := pointOf(in, bounds, r.Tuning.Latency); complete {
			p.age = float64(newest.End.Sub(in.End)) / float64(max(newest.Window, 1))
			points = append(points, p)
		}
	}
	return points
}

func pointOf(in history.Interval, bounds []Bounds, tuned tuning.Latency) (p point, complete bool) {
	n := len(bounds)
	values := make([]float64, 2*n)
	p = point{
		rate:    float64(in.Rate.Value),
		latency: max(float64(in.Latency.Value), leastLatency),
		use:     values[:n],
		limit:   values[n:],
		samples: in.Workers,
		calm:    in.Calm(),
		missed:  in.Missed(),
	}
	if in.AtLeast {
		p.latency *= tuned.PastLastBucket
	}
	for w, sample := range in.Workers {
		if !sample.Usage.Known {
			return p, false
		}
		p.use[w] = max(float64(sample.Usage.Value), leastUsage)
		p.limit[w] = float64(sample.Limit.Value.Or(bounds[w].Unlimited))
		// To leave out the intervals in which the guard stepped in would be to forget the unlucky ones.
		if sample.GuardRaises > 0 {
			p.limit[w] /= record.FirstGuardRaise
		}
	}
	return p, true
}

// informative gives the indexes of the points to fit, in order. It adds older
// points one by one, each the least like any already chosen, so that a peak, a
// probe or an old limit is not crowded out by hours of sameness.
func informative(points []point, pressure pressure, tuned tuning.Latency) []int {
	older := max(len(points)-min(tuned.NewestPoints, tuned.MostPoints), 0)
	if len(points) <= tuned.MostPoints {
		older = 0
	}
	var chosen []int
	profiles := make([][]float64, len(points))
	for i, p := range points {
		profiles[i] = pressure.profile(p)
	}
	gaps := slices.Repeat([]float64{math.Inf(1)}, older)
	choose := func(i int) {
		chosen = append(chosen, i)
		for j := range gaps {
			gaps[j] = min(gaps[j], squaredDistance(profiles[i], profiles[j]))
		}
		if i < older {
			gaps[i] = -1
		}
	}
	for i := older; i < len(points); i++ {
		choose(i)
	}
	for len(chosen) < min(tuned.MostPoints, len(points)) {
		choose(floats.MaxIdx(gaps))
	}
	slices.Sort(chosen)
	return chosen
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}
