package vrebalance

import (
	"cmp"
	"math/rand/v2"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/share"
)

// space is the limits that may be tried: a grid, cut off where they sum to the capacity.
type space struct {
	low, high []lang.Millicores // by worker
	capacity  lang.Millicores
}

// newSpace narrows the paper's range to what the configuration allows.
func newSpace(workers []lang.Worker, capacity lang.Millicores) space {
	s := space{capacity: capacity}
	for _, w := range workers {
		high := min(most, cmp.Or(w.MaxCPU, most))
		low := min(max(least, w.MinCPU.RoundUp(step)), high)
		if w.CPU > 0 {
			low, high = w.CPU, w.CPU
		}
		s.low, s.high = append(s.low, low), append(s.high, high)
	}
	return s
}

// evaluate is the paper's Equation 1.
func (s space) evaluate(in history.Interval, target float64) trial {
	t := trial{limits: make([]lang.Millicores, len(in.Workers))}
	for w, sample := range in.Workers {
		t.limits[w] = sample.Limit.Value.Or(s.high[w])
	}
	latency := float64(in.Latency.Value)
	t.cost = max(latency, target-latency) * float64(share.Total(t.limits)) / float64(most)
	return t
}

// draw picks limits evenly from the space.
func (s space) draw(random *rand.Rand) []lang.Millicores {
	// Exponential gaps, with one left over, fall evenly on a simplex.
	gaps, sum := make([]float64, len(s.low)), random.ExpFloat64()
	for w := range gaps {
		gaps[w] = random.ExpFloat64()
		sum += gaps[w]
	}
	spare := float64(max(s.capacity-share.Total(s.low), 0))
	limits := make([]lang.Millicores, len(gaps))
	for w, gap := range gaps {
		limits[w] = min(s.low[w]+lang.Millicores(spare*gap/sum).RoundDown(step), s.high[w])
	}
	return limits
}

func (s space) contains(limits []lang.Millicores) bool {
	for w, limit := range limits {
		if limit < s.low[w] || limit > s.high[w] {
			return false
		}
	}
	return share.Total(limits) <= s.capacity
}
