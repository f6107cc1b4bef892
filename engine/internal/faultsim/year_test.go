//go:build soak

package faultsim

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vrebalance/vrb/lang"
)

const day = 24 * time.Hour

var days = flag.Int("days", 365, "the length of the year; retention shrinks with it")

// yearPlant is small, and its interval long, since a year of minutes takes hours to plan.
func yearPlant() plant {
	worker := plantWorker{Name: "a", From: "source.in", Node: "x", Cost: time.Millisecond, Start: 500}
	mover := worker
	mover.Name, mover.From, mover.Movable, mover.FailoverAfter = "b", "operator.a", true, time.Hour
	return plant{
		Interval: 30 * time.Minute, Retention: time.Duration(*days*14/364) * day, Step: 10, Automatic: true, OnStop: lang.RaiseToPeak,
		Nodes: []plantNode{{Name: "x", Speed: 1, Overcommit: 1}, {Name: "y", Speed: 1, Overcommit: 1}},
		Topologies: []plantTopology{{
			Name: "ab", Workers: []plantWorker{worker, mover},
			Batch: 100, Period: 3 * time.Hour, Factors: []float64{0.3, 0.3, 0.5, 0.8, 1, 0.9, 0.7, 0.4},
		}},
	}
}

// footprint is what vrb takes at one moment.
type footprint struct{ heap, goroutines, file int }

func footprintOf(path string) footprint {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&memory)
	return footprint{heap: int(memory.HeapAlloc), goroutines: runtime.NumGoroutine(), file: int(must(os.Stat(path)).Size())}
}

// TestAYear has one watch run throughout, or a leak would die with its process.
func TestAYear(test *testing.T) {
	const looks = 24
	year, path := time.Duration(*days)*day, filepath.Join(test.TempDir(), "vrb.db")
	// A jump of the clock would change how much the retention holds.
	leftOut := []fault{killedBeforeWrite, killedAfterWrite, killedBeforeCall, killedAfterCall, killedAnyTime, terminated, clockForward, clockBack}
	s := storm{
		enabled: slices.DeleteFunc(slices.Clone(allFaults), func(f fault) bool { return slices.Contains(leftOut, f) }),
		gap:     12 * time.Hour, drainRisk: 0.3, writeRisk: 0.002, callRisk: 0.01, ends: year,
	}
	footprints := make([]footprint, 0, looks)
	var failure error // a bubble that fails would end the test at once
	synctest.Test(test, func(test *testing.T) {
		t := newTrial(test, 1, yearPlant(), s, path)
		t.play(func() {
			if guard := t.age()%(28*day) < day; guard != t.config.Quotas.Guard { // its ticks cost more than all else
				t.config = new(*t.config)
				t.config.Quotas.Guard = guard
			}
			if len(footprints) < int(t.age()*looks/year) && len(footprints) < looks {
				f := footprintOf(path)
				footprints = append(footprints, f)
				test.Logf("day %3d: heap %d kB, %d goroutines, state file %d kB", t.age()/day, f.heap/1000, f.goroutines, f.file/1000)
			}
		})
		failure = t.failure
		test.Logf("%d checks of the journal, %d moves", t.tally[string(journalled)], t.tally[movedByPause]+t.tally[failedOver])
	})

	if failure != nil {
		test.Error(failure)
	}
	if len(footprints) < looks {
		test.Fatal("the year was cut short")
	}
	// The least of a quarter leaves out what a fault holds for the moment.
	least := func(quarter int, of func(footprint) int) int {
		return of(slices.MinFunc(footprints[(quarter-1)*looks/4:quarter*looks/4], func(a, b footprint) int { return of(a) - of(b) }))
	}
	for name, of := range map[string]func(footprint) int{
		"the heap":                 func(f footprint) int { return f.heap },
		"the number of goroutines": func(f footprint) int { return f.goroutines },
		"the state file":           func(f footprint) int { return f.file },
	} {
		// What grew at an even pace would be nearly three times as large.
		if second, fourth := least(2, of), least(4, of); fourth > second+second/5 {
			test.Errorf("%s grows: from %d in the second quarter to %d in the fourth", name, second, fourth)
		}
	}
}
