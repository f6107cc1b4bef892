package plan_test

import (
	"math"
	"slices"
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const twoWorkers = `
node "n" { cpu = "8" }
topology "t" {
  slo { latency = "200ms" }
  worker "a" {}
  worker "b" {}
}
`

// queue is one worker that spends 140us on an event, in closed form.
func queue(rate lang.Rate, limit record.Limit) (record.Traffic, record.WorkerSample) {
	use := 0.14 * float64(rate)
	busy := min(use/float64(limit), 0.995)
	latency := 10 + 80*busy*busy/(1-busy)
	return traffic(rate, record.Milliseconds(latency)), sample(limit, record.Usage(busy)*record.Usage(limit), lang.Share(math.Pow(busy, 5)))
}

// follow runs the planner on a queue, and gives the limit of each minute and how many missed.
func (s *scene) follow(minutes int, rateAt func(minute int) lang.Rate) (limits []record.Limit, missed int) {
	limit := record.Limit(2000)
	for minute := range minutes {
		traffic, sample := queue(rateAt(minute), limit)
		if traffic.Latency.Value > 200 {
			missed++
		}
		s.observe(1, traffic, sample)
		limits, limit = append(limits, limit), s.next().limit(0)
	}
	return limits, missed
}

func TestSettlesJustAboveTheLeastThatHolds(t *testing.T) {
	s := newScene(t, oneWorker, "")
	limits, missed := s.follow(60, func(int) lang.Rate { return 5000 })
	// The queue meets 200 ms at 925m.
	if last := limits[59]; missed > 0 || last > 1080 || len(slices.Compact(slices.Clone(limits))) > 10 {
		t.Errorf("%d minutes missed under %v", missed, limits)
	}
	outlook := s.next().Topologies[0]
	if observed := outlook.Observed.Value; observed < outlook.PredictedLow.Value || observed > outlook.PredictedHigh.Value {
		t.Errorf("the prediction does not hold what a steady load gives: %+v", outlook)
	}
}

func TestCutDelaySettlesALoadThatSwaps(t *testing.T) {
	s := newScene(t, oneWorker+`quotas { cut_delay = "15m" }`, "")
	limits, _ := s.follow(240, func(minute int) lang.Rate { return lang.Rate(4000 + minute/10%2*1000) })
	for _, limit := range limits[120:] {
		if limit < 925 || limit > 1200 {
			t.Fatalf("the limits follow the load: %v", limits[120:])
		}
	}
}

func TestAFixedPlanHoldsThePeak(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.follow(120, func(minute int) lang.Rate { return lang.Rate(max(5000-40*max(minute-30, 0), 2000)) })
	s.next().gives(0, 370, 550)
	s.fixed().gives(0, 925, 1250).because(0, plan.SLOAtRisk, "UTC, 5,000 events/s)")
}

func TestRaisesAThrottledWorkerOfLowAverageUse(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(5, traffic(1000, 450), sample(1000, 250, 0.4))
	s.next().gives(0, 1100, 3800).because(0, plan.SLOMissed, "throttled in 40% of periods")
}

func TestStepsDownWhileIdleAndRemembersTheLoad(t *testing.T) {
	s := newScene(t, oneWorker, `min_cpu = "100m"`)
	limits, _ := s.follow(30, func(int) lang.Rate { return 5000 })
	limit := limits[29]
	for range 60 {
		s.observe(1, record.Traffic{Rate: record.Some[lang.Rate](0), Backlog: record.Some(0.0)}, sample(limit, 5, 0))
		limit = s.next().gives(0, 100, limit).limit(0)
	}
	s.next().gives(0, 100, 100)
	s.fixed().gives(0, 925, 1250)
}

func TestDoesNotRaiseAQuietSideBranch(t *testing.T) {
	s := newScene(t, twoWorkers)
	s.observe(5, traffic(5000, 400), sample(1000, 900, 0.6), sample(100, 10, 0))
	s.next().gives(0, 1010, 4000).gives(1, 50, 100)
}

func TestRaisesTheWorkersBehindASaturatedOne(t *testing.T) {
	s := newScene(t, twoWorkers)
	s.observe(10, traffic(1000, 80), sample(400, 300, 0.2), sample(400, 300, 0.2))
	s.observe(1, traffic(2000, 20_000), sample(400, 400, 1), sample(400, 390, 0.7))
	s.next().gives(0, 700, 2000).because(0, plan.Saturated, "100% of periods").gives(1, 700, 2000)
}

func TestLendsCPUUntilABacklogHasDrained(t *testing.T) {
	s := newScene(t, oneWorker, "")
	limits, _ := s.follow(30, func(int) lang.Rate { return 5000 })
	settled, lent := limits[29], limits[29]
	for backlog := 600_000.0; backlog > 0; backlog -= 120_000 {
		behind := traffic(5000, 90_000)
		behind.Backlog = record.Some(backlog)
		s.observe(1, behind, sample(lent, 980, 0.5))
		lent = s.next().gives(0, max(lent, settled+100), 3800).because(0, plan.Draining, "backlog").limit(0)
	}
	traffic, sample := queue(5000, lent)
	traffic.Backlog = record.Some(0.0)
	s.observe(2, traffic, sample)
	s.next().gives(0, 925, settled+100)
}

func TestStopsRaisingWhenCPUDoesNotHelp(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(2, traffic(1000, 410), sample(1000, 500, 0))
	s.observe(2, traffic(1000, 405), sample(1500, 500, 0))
	s.observe(2, traffic(1000, 408), sample(2000, 500, 0))
	s.next().gives(0, 2000, 2000).because(0, plan.CPUNotTheCause, "more CPU did not help").warns("misses its SLO")
}

func TestDoesNotClimbAfterGarbageCollection(t *testing.T) {
	s := newScene(t, oneWorker, "")
	limit := record.Limit(1000)
	var limits []record.Limit
	for range 30 {
		// The collector's threads are throttled a little at any limit.
		s.observe(1, traffic(1000, 900), sample(limit, 700, 0.05))
		limit = s.next().limit(0)
		limits = append(limits, limit)
	}
	s.next().gives(0, limits[5], min(limits[5], 3500)).because(0, plan.CPUNotTheCause, "").warns("memory")
}

func TestLearnsFromLatencyAloneWhereUseIsUnknown(t *testing.T) {
	s := newScene(t, oneWorker, "")
	limit := record.Limit(2000)
	for range 90 {
		traffic, _ := queue(5000, limit)
		s.observe(1, traffic, record.WorkerSample{Limit: record.Some(limit)})
		limit = s.next().limit(0)
	}
	s.next().gives(0, 925, 1300)
}

func TestOneOutlierMovesTheLimitLittle(t *testing.T) {
	s := newScene(t, oneWorker, "")
	limits, _ := s.follow(60, func(int) lang.Rate { return 5000 })
	usual, sample := queue(5000, limits[59])
	s.observe(1, traffic(5000, 3000), sample)
	s.observe(3, usual, sample)
	s.next().gives(0, 925, limits[59]*115/100)
}

func TestTheCurveFallsAsCPURises(t *testing.T) {
	s := newScene(t, oneWorker, "")
	if curves := plan.Curves(s.config, s.snapshot); len(curves) > 0 {
		t.Errorf("with nothing observed, the curves are %v", curves)
	}
	s.follow(60, func(int) lang.Rate { return 5000 })
	for _, point := range plan.Curves(s.config, s.snapshot)[0].Points {
		truth, _ := queue(5000, record.Limit(point.CPU))
		if latency := truth.Latency.Value; point.CPU > 950 && (latency < point.Low || latency > point.High) {
			t.Errorf("%+v does not hold %.0fms", point, latency)
		}
	}
}
