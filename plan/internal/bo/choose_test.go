package bo

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

func TestOneCutGoesLittlePastWhatWasSeen(t *testing.T) {
	r := newRig(t, 1)
	r.topology.SLO.Latency = 10 * time.Second
	r.observe(30, traffic(2), sample(2000, 300, 0))
	if limit := r.next().Solve()[0]; limit < 450 || limit > 1000 {
		t.Errorf("cut from 2000m to %s, with no sign of where the cliff is", limit)
	}
}

func TestAMissAtTheTightestLimitIsTheCliff(t *testing.T) {
	r := newRig(t, 1)
	r.observe(30, traffic(40), sample(450, 300, 0.1))
	r.observe(1, traffic(2000), sample(400, 300, 0.5))
	r.observe(3, traffic(40), sample(450, 300, 0.1))
	limit := r.next().Solve()[0]
	if limit <= 400 {
		t.Errorf("tries %s after 400m gave 2 s", limit)
	}
}

func TestCutsWhereLatencyIsNoisyAndNothingIsThrottled(t *testing.T) {
	r := newRig(t, 1)
	limit := lang.Millicores(2000)
	for minute := range 40 {
		r.observe(1, traffic(record.Milliseconds(120+minute*37%78)), sample(limit, 100, 0))
		limit = r.next().Solve()[0]
	}
	if limit > 200 {
		t.Errorf("a worker that uses 100m and was never throttled keeps %s", limit)
	}
}

func TestLeavesSomeHeadroomUnderTheLoosestSLO(t *testing.T) {
	r := newRig(t, 1)
	r.topology.SLO.Latency, r.topology.SLO.Budget = time.Minute, 0.2
	r.observe(200, traffic(300), sample(1050, 1000, 0.6))
	if limit := r.next().Solve()[0]; limit < 1040 {
		t.Errorf("a worker that uses 1000m gets %s", limit)
	}
}

func TestDoesNotMakeUpWithoutEndForAWorkerAtItsBound(t *testing.T) {
	r := newRig(t, 2)
	r.bounds[0].Max = 320
	r.observe(30, traffic(400), sample(320, 300, 0.7), sample(500, 300, 0.02))
	if limit := r.next().Solve()[1]; limit > 1000 {
		t.Errorf("the worker that is not the cause gets %s", limit)
	}
}

func TestTakesLessRiskOnceTheBudgetIsSpent(t *testing.T) {
	// The guard's repeated raises keep these misses from the model itself.
	raised := sample(400, 300, 0.3)
	raised.GuardRaises = 2
	limitAfter := func(latency record.Milliseconds) lang.Millicores {
		r := newRig(t, 1)
		for range 10 {
			r.observe(1, traffic(latency), raised)
			r.observe(9, traffic(120), sample(400, 300, 0.3))
		}
		return r.next().Solve()[0]
	}
	if spent, kept := limitAfter(500), limitAfter(120); spent <= kept {
		t.Errorf("%s after missing a tenth of the intervals, and %s after missing none", spent, kept)
	}
}

func TestKeepsRoomForAJumpThatKeepsComing(t *testing.T) {
	r, high := newRig(t, 1), traffic(60)
	high.Rate.Value *= 2
	for range 10 {
		r.observe(3, high, sample(800, 600, 0.2))
		r.observe(7, traffic(10), sample(800, 300, 0.01))
	}
	if limit := r.next().Solve()[0]; limit < 600 {
		t.Errorf("a worker that has used 600m every ten minutes gets %s", limit)
	}
}
