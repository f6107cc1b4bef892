package replay

import "github.com/vrebalance/vrb/state/record"

// provenBy gives each worker's highest demand under limits no higher than some,
// if those stood long enough to show that they keep the budget. Otherwise the
// model would raise limits that have held, for earlier days of the same load.
func (r *Replay) provenBy(limits []float64) []float32 {
	proven := make([]float32, len(limits))
	var seen, missed float64
	for t := range r.intervals {
		in := &r.intervals[t]
		if in.verdict == record.Unmeasured || !in.hadAtMost(limits) {
			continue
		}
		seen++
		if in.verdict != record.Met {
			missed++
			continue
		}
		for w := range in.samples {
			proven[w] = max(proven[w], in.samples[w].use)
		}
	}
	if allowed := seen * float64(r.slo.Budget); allowed < 1 || missed > allowed*r.tuned.Risk.BudgetShare {
		return nil
	}
	return proven
}

func (in *interval) hadAtMost(limits []float64) bool {
	for w := range in.samples {
		if s := &in.samples[w]; s.limit == 0 || float64(s.limit) > limits[w] || s.growth > 1 {
			return false
		}
	}
	return true
}

func (r *run) isProven(in *interval) bool {
	const noise = 1.03
	for w, proven := range r.proven {
		if in.samples[w].demand > noise*proven {
			return false
		}
	}
	return r.proven != nil
}
