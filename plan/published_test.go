package plan_test

import (
	"slices"
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const asPublished = oneWorker + `quotas { algorithm = "vrebalance" }`

func TestVRebalanceExploitsTheBestOfFiveTrials(t *testing.T) {
	s := newScene(t, asPublished, "")
	limits, _ := s.follow(12, func(int) lang.Rate { return 1000 })
	cost := func(limit record.Limit) float64 {
		traffic, _ := queue(1000, limit)
		return float64(max(traffic.Latency.Value, 200-traffic.Latency.Value)) * float64(limit)
	}
	trials := limits[:5]
	for _, limit := range trials {
		if limit%50 != 0 || limit < 150 || limit > 3800 || cost(limit) < cost(limits[11]) {
			t.Errorf("of the trials %v, it exploits %s", trials, limits[11])
		}
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(trials))); len(distinct) < 4 {
		t.Errorf("the trials %v explore little", trials)
	}
	s.next().because(0, plan.BestTrial, "best of 5 trials")
}

func TestVRebalanceExploresAgainAfterTwoMissesButOnlyTo16Trials(t *testing.T) {
	s := newScene(t, asPublished, "")
	s.observe(8, traffic(1000, 100), sample(500, 300, 0))
	s.observe(1, traffic(1000, 300), sample(500, 300, 0))
	s.next().because(0, plan.BestTrial, "best of 5")
	s.observe(1, traffic(1000, 300), sample(500, 300, 0))
	s.next().because(0, plan.Trial, "trial 7")
	s.fixed().gives(0, 500, 500)
	s.observe(30, traffic(1000, 300), sample(500, 300, 0))
	s.next().because(0, plan.BestTrial, "best of 16")
}

func TestVRebalanceKeepsAModelForEachLevelOfLoad(t *testing.T) {
	s := newScene(t, asPublished, "")
	s.observe(8, traffic(500, 100), sample(300, 200, 0))
	s.observe(1, traffic(1500, 100), sample(900, 600, 0))
	s.next().because(0, plan.Trial, "trial 2")
	s.observe(400, traffic(1500, 100), sample(900, 600, 0))
	s.observe(1, traffic(510, 20), sample(900, 200, 0))
	s.next().gives(0, 300, 300)
	s.fixed().gives(0, 900, 900)
}
