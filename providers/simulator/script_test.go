package simulator_test

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/providers/simulator"
)

func TestAScriptLeavesNothingToChance(t *testing.T) {
	due := []time.Duration{time.Second, time.Second + 2*ms, 5 * time.Second}
	world, err := simulator.NewScripted(onTheMean(chain(1000, 500*us)), map[string][]time.Duration{"t": due})
	check(t, err)
	got := rig{t, world}.observe(0, 10*time.Second)
	near(t, "rate", float64(got.Rate.Value), 3, 1e-9)
	near(t, "mean latency", got.ms(), (5+8+5)/3.0, 1e-9)
}

func TestTheRefereeCountsLateEvents(t *testing.T) {
	// Four batches at once take 80, 160, 240 and 320 ms.
	world, err := simulator.NewScripted(chain(1000, 8*ms), map[string][]time.Duration{"t": {ms, ms, ms, ms}})
	check(t, err)
	referee := world.Referee("t")
	_, err = referee.Judge()
	check(t, err)
	rig{t, world}.wait(time.Second)
	verdict, err := referee.Judge()
	check(t, err)
	equal(t, "verdict", verdict, simulator.Verdict{Missed: true, Late: 0.5, Load: 1})
}
