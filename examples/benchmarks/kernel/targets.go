package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	mostLate        = 0.01
	leastThroughput = 0.9 // of the flood's under weights set by hand
	mostChanges     = 6   // of a worker's base, in an hour
)

// verdict is how vrb did against one target.
type verdict struct {
	target, figure string
	met            bool
}

// verdicts leaves out a target whose peers did not run.
func verdicts(in scenario, standings []standing) []verdict {
	own, ran := find(standings, vrb)
	switch {
	case !ran:
		return nil
	case in.name == quietScenario:
		return quietness(own)
	case in.crowded:
		return fairness(own, standings)
	default:
		return append(thrift(own, in.mostCharge), unbeaten(own, standings)...)
	}
}

func find(standings []standing, p peer) (standing, bool) {
	for _, s := range standings {
		if s.trial.peer.name == p.name {
			return s, true
		}
	}
	return standing{}, false
}

func thrift(own standing, mostCharge float64) []verdict {
	if mostCharge == 0 {
		return nil
	}
	return []verdict{
		{fmt.Sprintf("At most %g%% of events late", 100*mostLate), percent(own.lateShare()), own.lateShare() <= mostLate},
		{fmt.Sprintf("Charged at most %g times the CPU used", mostCharge), fmt.Sprintf("%.3f", own.chargeRatio()), own.chargeRatio() <= mostCharge},
	}
}

func unbeaten(own standing, standings []standing) []verdict {
	var rivals int
	var better []string
	for _, s := range standings {
		if p := s.trial.peer; p.setsLimits() && p.name != vrb.name {
			rivals++
			if s.beats(own.score) {
				better = append(better, p.title)
			}
		}
	}
	if rivals == 0 {
		return nil
	}
	figure := cmp.Or(strings.Join(better, ", "), fmt.Sprint("None of ", rivals))
	return []verdict{{"No limit-setting peer has both fewer late events and less CPU", figure, len(better) == 0}}
}

func fairness(own standing, standings []standing) []verdict {
	byHand, ran := find(standings, weighted)
	if !ran {
		return nil
	}
	return []verdict{
		{
			"No more events late than with weights set by hand",
			percent(own.lateShare()) + " against " + percent(byHand.lateShare()), own.lateShare() <= byHand.lateShare(),
		},
		{
			fmt.Sprintf("The flood gets at least %g%% of its throughput there", 100*leastThroughput),
			percent(own.throughput / byHand.throughput), own.throughput >= leastThroughput*byHand.throughput,
		},
	}
}

// quietness judges only one whole hour, since changes do not come evenly.
func quietness(own standing) []verdict {
	if own.trial.length != time.Hour || own.rounds != 1 {
		return nil
	}
	most := slices.Max(own.changes)
	return []verdict{{fmt.Sprintf("At most %d base changes for each worker", mostChanges), fmt.Sprint(most), most <= mostChanges}}
}
