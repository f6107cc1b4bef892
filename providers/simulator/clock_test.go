package simulator_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestBeatsFallOnMultiplesOfTheirPeriodsUntilStopped(t *testing.T) {
	r := start(t, pipeline())
	r.wait(7 * ms)
	began := r.Now()
	var calls []string
	note := func(name string) func() {
		return func() { calls = append(calls, fmt.Sprint(name, " ", r.Now().Sub(began))) }
	}
	stopSlow := r.Every(100*ms, note("slow"))
	defer r.Every(50*ms, note("fast"))()
	r.wait(70 * ms)
	r.wait(80 * ms)
	stopSlow()
	r.wait(99 * ms)
	if want := []string{"fast 50ms", "slow 100ms", "fast 100ms", "fast 150ms", "fast 200ms"}; !slices.Equal(calls, want) {
		t.Errorf("got %q, want %q", calls, want)
	}
}

func TestBeatsAlterNothing(t *testing.T) {
	beaten, plain := start(t, pipeline()), start(t, pipeline())
	defer beaten.Every(7*ms, func() {})()
	equal(t, "interval", beaten.observe(2, time.Minute), plain.observe(2, time.Minute))
}

func TestTimeStandsStillForABeatWhileOthersSleep(t *testing.T) {
	r := start(t, pipeline())
	due := r.Now()
	defer r.Every(50*ms, func() {
		due = due.Add(50 * ms)
		r.read(0)
		equal(t, "time", r.Now(), due)
	})()
	var sleepers sync.WaitGroup
	for range 4 {
		sleepers.Go(func() { r.wait(time.Minute) })
	}
	sleepers.Wait()
	equal(t, "time of the last beat", due, r.Now())
}

func TestBeatsSkipTheTimeOfAnotherProcess(t *testing.T) {
	path := worldPath(t)
	r := open(t, path, pipeline())
	began := r.Now()
	var calls []time.Duration
	defer r.Every(50*ms, func() { calls = append(calls, r.Now().Sub(began)) })()
	open(t, path, pipeline()).observe(0, 1010*ms)
	r.observe(0, 100*ms)
	if want := []time.Duration{1050 * ms, 1100 * ms}; !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
}
