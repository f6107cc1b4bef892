package replay

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Allowance is how many intervals limits may fall short in: a share of what the
// misses that no limit had a part in have left of the budget.
func (r *Replay) Allowance(share float64) int {
	var intervals, spent float64
	for t := range r.intervals {
		if in := &r.intervals[t]; !in.idle() {
			intervals++
			if in.blame == unavoidable && in.verdict == record.Missed {
				spent++
			}
		}
	}
	const rounding = 1e-9
	return int(share*max(float64(r.slo.Budget)*intervals-spent, 0) + rounding)
}

// Least gives the cheapest limits, in steps and no lower than floors, that fall
// short within the share of the budget that is aimed for. Where their bounds
// rule that out, they do as well as the bounds allow.
func (r *Replay) Least(floors []lang.Millicores, step lang.Millicores) []lang.Millicores {
	s := search{Replay: r, step: float64(step)}
	for w, worker := range r.workers {
		least := min(max(floors[w].RoundUp(step), worker.Min), worker.Max)
		// Past its node's size a limit only measures the shortfall.
		s.least, s.most = append(s.least, float64(least)), append(s.most, float64(max(min(worker.Max, 4*worker.Unlimited), least)))
	}
	s.narrow(s.least)
	s.allowed = max(r.Allowance(r.tuned.Risk.BudgetShare), s.shortfalls(s.most, math.MaxInt))

	// What each needs when the others have plenty, then what they need together.
	alone := make([]float64, len(s.least))
	for w := range alone {
		alone[w] = s.lower(s.most, w)
	}
	s.least = alone
	s.narrow(s.least)
	limits := s.together()
	for w := range limits {
		limits[w] = s.lower(limits, w)
	}
	whole := make([]lang.Millicores, len(limits))
	for w, limit := range limits {
		whole[w] = lang.Millicores(limit)
	}
	return whole
}

type search struct {
	*Replay
	step        float64
	least, most []float64
	allowed     int
	hard        []*interval
}

// narrow keeps the intervals in which some limits fall short, since higher ones can in no others.
func (s *search) narrow(limits []float64) {
	run := s.newRun(limits)
	s.hard = s.hard[:0]
	for t := range s.intervals {
		if in := &s.intervals[t]; run.step(in) {
			s.hard = append(s.hard, in)
		}
	}
}

// shortfalls stops counting past enough.
func (s *search) shortfalls(limits []float64, enough int) (count int) {
	run := s.newRun(limits)
	for i := 0; i < len(s.hard) && count <= enough; i++ {
		if run.step(s.hard[i]) {
			count++
		}
	}
	return count
}

func (s *search) passes(limits []float64) bool { return s.shortfalls(limits, s.allowed) <= s.allowed }

// lower gives the least that one worker can have in limits that pass.
func (s *search) lower(limits []float64, worker int) float64 {
	trial := slices.Clone(limits)
	failing, passing := s.least[worker]-s.step, limits[worker]
	// Most answers are near the least, and failing is quicker to show than passing.
	for stride := s.step; passing-failing > s.step; stride *= 2 {
		trial[worker] = failing + min(stride, s.step*math.Ceil((passing-failing)/s.step/2))
		if s.passes(trial) {
			passing = trial[worker]
		} else {
			failing = trial[worker]
		}
	}
	return passing
}

// together adds headroom along the line on which one more millicore buys the same from every worker.
func (s *search) together() []float64 {
	if s.passes(s.least) {
		return slices.Clone(s.least)
	}
	direction := make([]float64, len(s.least))
	for w := range direction {
		var lump float32
		for _, in := range s.hard {
			lump = max(lump, in.samples[w].lump)
		}
		direction[w] = math.Pow(float64(lump)/float64(s.workers[w].Replicas)+1e-3, 2.0/3)
	}
	steepest := slices.Max(direction)
	at := func(headroom float64) []float64 {
		limits := make([]float64, len(direction))
		for w := range limits {
			limits[w] = min(s.least[w]+s.step*math.Ceil(headroom*direction[w]/steepest/s.step), s.most[w])
		}
		return limits
	}
	const growth = 1.4
	for headroom := s.step; ; headroom *= growth {
		if limits := at(headroom); slices.Equal(limits, s.most) || s.passes(limits) {
			return limits
		}
	}
}
