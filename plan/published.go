package plan

import (
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/vrebalance"
	"github.com/vrebalance/vrb/state/record"
)

// Memory is how much of a topology's [record.History] a plan for a horizon needs.
func Memory(quotas lang.Quotas, horizon time.Duration) record.Depth {
	const daysOfHabit, partHours = 3 * 24 * time.Hour, 2
	depth := record.Depth{Intervals: record.RecentIntervals, Hours: int(max(horizon, quotas.Horizon, quotas.CutDelay, daysOfHabit)/time.Hour) + partHours}
	if quotas.Algorithm == lang.VRebalance {
		// Its trials at a level of load are made once, and wanted again each day.
		depth.Intervals = int(daysOfHabit / time.Minute)
	}
	return depth
}

// sizeAsPublished follows the paper, with none of the safeguards of bo but for
// holding the limits when the newest interval is not measured.
func (s *sizing) sizeAsPublished() {
	newest := s.record.Newest()
	if !vrebalance.Evaluates(newest) {
		if newest.Rate.Known && newest.Latency.Known {
			s.holdAndWarn(Waiting, "a limit changed within the newest interval")
		}
		for _, w := range s.observed {
			w.leave(Reason{Idle, "no events arrive"})
		}
		return
	}
	search := vrebalance.Replay(s.record, s.quotas.Levels, s.observed[0].whole)
	rate := newest.Rate.Value
	var choice vrebalance.Choice
	if s.options.Horizon == 0 {
		choice = search.Next()
	} else {
		for _, in := range s.record.Recent {
			if s.now.Sub(in.End) < s.options.Horizon {
				rate = max(rate, in.Rate.Value)
			}
		}
		// Limits that will stand for long are no place for a trial.
		choice = search.Best(rate)
	}
	why := Reason{BestTrial, fmt.Sprintf("did best of %d trials at the load level of %s", choice.Trials, perSecond(rate))}
	if s.exploring = choice.Exploring; s.exploring {
		why = Reason{Trial, fmt.Sprintf("makes trial %d at the load level of %s", choice.Trials+1, perSecond(rate))}
	}
	for i, w := range s.observed {
		w.demand = 0 // the paper shares a full node by what is wanted alone
		w.propose(choice.Limits[i], always(why))
	}
}
