package simulator_test

import (
	"os"
	"testing"
	"time"

	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// starved has one worker under a limit of 200m, with work for a whole core
// already waiting, at the start of a period.
func starved(t *testing.T) rig {
	r := start(t, chain(2000, 900*us))
	r.limit(0, 200)
	r.wait(time.Second)
	r.finishPeriod()
	return r
}

func (r rig) finishPeriod() { r.wait(r.Machine.Workers[0].PeriodEnd - r.Elapsed) }

// spend is the CPU time that worker 0 gets in the next while.
func (r rig) spend(length time.Duration) time.Duration {
	before := r.read(0).Counters.Value.Used
	r.wait(length)
	return r.read(0).Counters.Value.Used - before
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func withinATick(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if (got - want).Abs() > ms {
		t.Errorf("%s is %s, want %s", what, got, want)
	}
}

func TestAWriteOfTheSameQuotaRefillsTheBudget(t *testing.T) {
	r := starved(t)
	withinATick(t, "use before the write", r.spend(50*ms), 20*ms)
	r.limit(0, 200)
	withinATick(t, "use after it", r.spend(50*ms), 20*ms)

	r.wait(5 * ms)
	r.limit(0, 200)
	withinATick(t, "use after a write with budget left and no burst to keep it in", r.spend(95*ms), 20*ms)
}

func TestABurstSavesUpOneQuotaAtMost(t *testing.T) {
	r := start(t, chain(0, 900*us))
	r.limit(0, 200)
	r.poll(r.borrow(0))
	r.wait(time.Minute)
	r.finishPeriod()
	check(t, r.Reconfigure(chain(200_000, 900*us)))
	withinATick(t, "use in the first period", r.spend(100*ms), 40*ms)
	withinATick(t, "use in the second", r.spend(100*ms), 20*ms)
}

func TestAStallIsCountedWhenItEnds(t *testing.T) {
	r := starved(t)
	loan := r.borrow(0)
	r.poll(loan) // which sets the burst, and so refills the budget
	r.finishPeriod()
	before := r.poll(loan)
	r.wait(99 * ms)
	equal(t, "stalled time in the stall", r.poll(loan).Stalled-before.Stalled, 0)
	r.wait(ms)
	withinATick(t, "stalled time after the period", r.poll(loan).Stalled-before.Stalled, 80*ms)

	r.wait(50 * ms)
	check(t, loan.Set(1000))
	withinATick(t, "stalled time after a write", r.poll(loan).Stalled-before.Stalled, 110*ms)
	r.finishPeriod()
	equal(t, "throttled periods, without the one that was relieved", r.poll(loan).ThrottledPeriods-before.ThrottledPeriods, 1)
}

func TestAnOverdraftLastsUntilTheTickAndIsRepaid(t *testing.T) {
	// The batch falls 0.2 ms after a tick, and its budget runs out 0.3 ms later.
	for name, c := range map[string]struct {
		cost, first time.Duration
	}{
		"a batch that ends before the tick": {cost: 700 * us, first: 700 * us},
		"one that does not":                 {cost: time.Second, first: 800 * us},
	} {
		config := chain(0, c.cost)
		config.Topologies[0].Simulation.Batch = 1
		config.Topologies[0].Workers[0].Simulation.StartCPU = 3
		world, err := simulator.NewScripted(config, map[string][]time.Duration{"t": {200 * us}})
		check(t, err)
		r := rig{t, world}
		r.Machine.Workers[0].PeriodEnd = 100 * ms
		equal(t, "use of "+name+", until a period has repaid some of it", r.spend(199*ms), c.first)
		withinATick(t, "use after a minute of "+name, c.first+r.spend(time.Minute), min(c.cost, 602*300*us))
	}
}

func TestStalledTimeIsSummedOverCores(t *testing.T) {
	config := chain(2000, 900*us, 900*us)
	operators := config.Topologies[0].Graph.Operators
	operators[1].From, operators[1].Worker = operators[0].From, operators[0].Worker
	r := start(t, config)
	r.limit(0, 200)
	loan := r.borrow(0)
	r.wait(time.Minute)
	near(t, "stalled seconds", r.poll(loan).Stalled.Seconds(), 2*0.9*60, 0.01)
}

func TestTheTimerCountsOneIdlePeriodAndStops(t *testing.T) {
	r := start(t, chain(0, 100*us))
	for writes := range uint64(3) {
		r.limit(0, 200)
		r.wait(time.Second)
		equal(t, "count of periods", r.read(0).Counters.Value.Periods, writes+1)
	}
}

func TestEachSecondIsChargedTheLargerOfLimitAndUse(t *testing.T) {
	for name, c := range map[string]struct {
		cost        time.Duration
		base, write record.Limit // written every 50 ms of the first five seconds
		want        float64
	}{
		"a limit above use":        {cost: 10 * us, base: 200, write: 200, want: 200},
		"a loan for half the time": {cost: 10 * us, base: 200, write: 600, want: 400},
		"no limit":                 {cost: 10 * us, want: 4000},
		// Two writes and the timer make three budgets to a period, each of a quota and less than a tick.
		"use above the limit": {cost: 900 * us, base: 200, write: 200, want: (600 + 200) / 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, chain(2000, c.cost))
			r.limit(0, c.base)
			loan := r.borrow(0)
			check(t, loan.Set(c.write))
			stop := r.Every(50*ms, func() { check(t, loan.Set(c.write)) })
			r.wait(5 * time.Second)
			stop()
			check(t, loan.Close(record.NoLimit))
			r.wait(5 * time.Second)
			charged, err := r.Charged(workerID(0))
			check(t, err)
			near(t, "mean charge", charged/10, c.want, 0.03)
		})
	}
}

// The file is the last release's, saved after a minute with worker 0 throttled at 100m.
func TestAReleasedWorldGoesOn(t *testing.T) {
	saved, err := os.ReadFile("testdata/released.world")
	check(t, err)
	path := worldPath(t)
	check(t, os.WriteFile(path, saved, 0o600))
	r := open(t, path, pipeline())
	equal(t, "backlog", r.observe(0, 0).Backlog.Value, 32530)
	equal(t, "count of throttled periods", r.read(0).Counters.Value.ThrottledPeriods, 599)
	next := r.observe(0, time.Minute)
	near(t, "use", next.Usage, 100, 0.005)
	near(t, "throttled share", next.Throttled, 1, 0.005)
	if stalled := r.poll(r.borrow(0)).Stalled; stalled < 50*time.Second || stalled > 70*time.Second {
		t.Errorf("stalled for %s, want only the minute since it was opened", stalled)
	}
}
