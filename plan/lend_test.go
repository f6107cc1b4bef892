package plan_test

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// lent is an interval in which the limit followed a use between a trough and a peak.
func lent(base record.Limit, trough, peak record.Usage) record.WorkerSample {
	s := sample(base, (trough+peak)/2, 0)
	s.Lending = record.Some(record.Lending{Headroom: 1.05, Lent: max(1.1*s.Usage.Value-record.Usage(base), 0), Trough: trough, Peak: peak})
	return s
}

func stalling(s record.WorkerSample, headroom record.Headroom) record.WorkerSample {
	s.Throttled.Value, s.Lending.Value.Stalled, s.Lending.Value.Headroom = 0.2, 0.05, headroom
	return s
}

// lend is connect, under a watch that lends to every worker.
func (s *scene) lend(bases ...record.Limit) {
	s.connect(bases...)
	for id, live := range s.snapshot.Live {
		live.Lending, live.Lent = true, record.Some(live.Limit())
		s.snapshot.Live[id] = live
	}
}

func TestABaseFollowsTheTroughsOverAWideBand(t *testing.T) {
	for name, c := range map[string]struct {
		base, want record.Limit
		minutes    int
		trough     record.Usage
	}{
		"wasteful":           {1000, 180, 1, 200},
		"a little high":      {220, 220, 30, 200},
		"a little low":       {130, 130, 30, 200},
		"meagre for a while": {100, 180, 10, 200},
		"meagre just now":    {100, 100, 1, 200},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, oneWorker, "")
			s.observe(10, traffic(1000, 20), lent(c.base, record.Usage(c.base), 3*c.trough))
			s.observe(c.minutes, traffic(1000, 20), lent(c.base, c.trough, 3*c.trough))
			s.lend(c.base)
			s.next().gives(0, c.want, c.want)
			s.lend(c.want)
			s.next().does(0, plan.NoOp)
		})
	}
}

func TestABaseIsCutOnlyOnceThatHasBeenWantedForCutDelay(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.config.Quotas.CutDelay = 5 * time.Minute
	s.observe(10, traffic(3000, 20), lent(540, 600, 700))
	for _, want := range []record.Limit{540, 540, 540, 540, 180} {
		s.observe(1, traffic(1000, 20), lent(540, 200, 250))
		s.lend(540)
		s.next().gives(0, want, want)
	}
}

func TestNoLimitRestsOnLoansThatNobodyWillMake(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(300, traffic(1000, 20), lent(100, 100, 700))
	s.lend(100)
	s.next().gives(0, 100, 100)
	s.fixed().gives(0, 700, 1200)
	raised := outcome{t, plan.Raise(s.config, s.snapshot, plan.Unlent(s.snapshot))}
	raised.gives(0, 700, 1000).because(0, plan.Borrowing, "700m")

	s.connect(100) // the watch has been killed
	s.next().gives(0, 480, 3800)
}

func TestHeadroomRisesOnlyForMissesThatStallsMayHaveCaused(t *testing.T) {
	calm := lent(100, 100, 200)
	full := stalling(calm, 1.05)
	full.Throttled.Value = 0.7
	for name, c := range map[string]struct {
		sample  record.WorkerSample
		latency record.Milliseconds
		misses  int
		want    record.Headroom
	}{
		"stalls within the SLO":     {stalling(calm, 1.05), 100, 30, 1.05},
		"one miss":                  {stalling(calm, 1.05), 300, 1, 1.05},
		"two misses":                {stalling(calm, 1.05), 300, 2, 1.25},
		"many near misses":          {stalling(calm, 1.05), 190, 8, 1.25},
		"misses with much headroom": {stalling(calm, 2.2), 300, 2, 3.2},
		"misses with no stall":      {calm, 300, 30, 1.05},
		"misses on a full node":     {full, 300, 30, 1.05},
		"misses in a backlog":       {stalling(calm, 1.05), 3000, 30, 1.05},
	} {
		s := newScene(t, oneWorker, "")
		s.observe(20, traffic(1000, 20), calm)
		s.observe(c.misses, traffic(1000, c.latency), c.sample)
		s.lend(100)
		terms, _ := plan.LendingTerms(s.config, s.snapshot)
		if change := s.next().Changes[0]; change.Headroom != c.want || terms[change.ID()].Headroom != c.want {
			t.Errorf("%s: the plan has %v and the lender %v, want %v", name, change.Headroom, terms[change.ID()].Headroom, c.want)
		}
	}
}

func TestAWorkerThatCanBeLentNoMoreIsNamed(t *testing.T) {
	s := newScene(t, oneWorker, `max_cpu = "400m"`)
	capped := lent(100, 400, 400)
	capped.Throttled.Value, capped.Lending.Value.Lent = 1, 300
	s.observe(3, traffic(1000, 5000), capped)
	s.lend(100)
	s.next().warns("cannot be lent more than 400m, as it may have no more than 400m")
}

const importantAndOther = `
node "n" { cpu = "2" }
topology "a" {
  priority = 1
  slo { latency = "200ms" }
  worker "important" {}
}
topology "b" {
  slo { latency = "200ms" }
  worker "other" {}
}`

func TestWhenLendingEndsEveryNeedComesBeforeSpareCPU(t *testing.T) {
	s := newScene(t, importantAndOther)
	s.observe(1, traffic(1000, 20), lent(180, 200, 200))
	s.record(s.config.Topologies[1], traffic(1000, 20), lent(50, 500, 500))
	s.lend(180, 50)
	asks := append(plan.Unwatched(s.snapshot, plan.Plan{}, true), plan.Unlent(s.snapshot)...)
	outcome{t, plan.Raise(s.config, s.snapshot, asks)}.gives(0, 1350, 1350).gives(1, 650, 650)
}

func TestAFloodsBaseLeavesAnImportantWorkerRoomToBorrow(t *testing.T) {
	s := newScene(t, importantAndOther)
	flooded := lent(1800, 1800, 1800)
	flooded.Throttled.Value = 1
	for range 3 {
		s.observe(1, traffic(1000, 20), lent(180, 200, 200))
		s.record(s.config.Topologies[1], traffic(9000, 60_000), flooded)
	}
	s.lend(180, 1800)
	s.next().gives(0, 180, 180).gives(1, 1000, 1400)
}
