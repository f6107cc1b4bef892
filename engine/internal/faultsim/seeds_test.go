package faultsim

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
)

var (
	first   = flag.Uint64("first", 1, "the first seed to run")
	seeds   = flag.Uint64("seeds", 200, "the last seed to run")
	oneSeed = flag.Uint64("seed", 0, "run only this seed, and print each step")
)

// playSeed gives the trial once it has ended.
func playSeed(test *testing.T, seed uint64, trace io.Writer) (t *trial) {
	synctest.Test(test, func(test *testing.T) {
		p := drawPlant(newDice(seed, "plant"))
		t = newTrial(test, seed, p, drawStorm(newDice(seed, "storm"), p), "")
		t.trace = trace
		t.tracef("%s", p.source())
		t.play(func() {})
	})
	return t
}

// replay traces a seed on one processor, so that goroutines which wake at the
// same simulated instant take turns and do not race.
func replay(test *testing.T, seed uint64, trace io.Writer) *trial {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	return playSeed(test, seed, trace)
}

func TestSeeds(t *testing.T) {
	if *oneSeed != 0 {
		if err := replay(t, *oneSeed, t.Output()).failure; err != nil {
			t.Fatal(err)
		}
		return
	}
	total, passes := playSeeds(t)
	if t.Failed() {
		return
	}
	report(t, total, "Faults fired", allFaults)
	report(t, total, "Invariants checked", invariants)
	report(t, total, "Hard cases met", cases)
	slices.Sort(passes)
	t.Logf("Passes to converge: median %d, 99th percentile %d, most %d", passes[len(passes)/2], passes[len(passes)*99/100], slices.Max(passes))
}

// These seeds meet cases that are too rare for the first 200.
func TestRareCases(t *testing.T) {
	for name, seed := range map[string]uint64{
		"a new copy starves before it takes over":              6745,
		"only the new copy is left":                            6497,
		"a raise of the old copy hangs":                        7243,
		"a worker starves while a pass is slow":                6034,
		"a limit is edited while a raise waits":                4510,
		"the guard has raised a worker further than the plan":  4672,
		"the guard raises a worker that the pass has just cut": 4779,
		"a limit looks like the rounding of the one before":    6130,
		"a raised copy is left behind":                         7044,
		"the guard raises a worker that has just moved in":     342,
		"a worker cannot be read while its raise hangs":        7246,
	} {
		t.Run(name, func(t *testing.T) {
			if err := playSeed(t, seed, nil).failure; err != nil {
				t.Fatal(err)
			}
		})
	}
}

// playSeeds sums the tallies, and lists the passes that each trial took to converge.
func playSeeds(t *testing.T) (total map[string]int, passes []int) {
	const mostFailures = 20
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // the heap is tiny, and all garbage
	total = map[string]int{}
	var mu sync.Mutex
	var last, failures atomic.Uint64
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for seed := *first - 1 + last.Add(1); seed <= *seeds && failures.Load() < mostFailures; seed = *first - 1 + last.Add(1) {
				trial := playSeed(t, seed, nil)
				if trial.failure != nil {
					failures.Add(1)
					t.Errorf("-seed %d %v", seed, trial.failure)
				}
				mu.Lock()
				for name, n := range trial.tally {
					total[name] += n
				}
				passes = append(passes, trial.calm.passes)
				mu.Unlock()
			}
		})
	}
	players.Wait()
	return total, passes
}

// report prints how often each of some things happened, and fails if one never did.
func report[T ~string](t *testing.T, tally map[string]int, title string, names []T) {
	for _, name := range names {
		if title += fmt.Sprintf("\n%10d  %s", tally[string(name)], name); tally[string(name)] == 0 {
			t.Errorf("never seen: %s", name)
		}
	}
	t.Log(title)
}

func TestASeedRepeatsItself(t *testing.T) {
	for seed := uint64(1); seed <= min(*seeds/20, 100); seed++ {
		var once, again strings.Builder
		replay(t, seed, &once)
		replay(t, seed, &again)
		if diff := cmp.Diff(once.String(), again.String()); diff != "" {
			t.Fatalf("seed %d ran two ways:\n%s", seed, diff)
		}
	}
}
