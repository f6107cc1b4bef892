package week

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/lang"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// twoHours has one worker of 200m, whose cost changes by a factor half-way.
func twoHours(release float64, replicas int) *Week {
	halves := func(first, second float64) []float64 {
		return append(slices.Repeat([]float64{first}, hour), slices.Repeat([]float64{second}, hour)...)
	}
	return &Week{Seed: 1, SLO: 200 * time.Millisecond, Batch: 10, Rate: 500, Load: halves(1, 1), Workers: []Worker{{
		Name: "w1", Limit: 1000, operators: 1, busy: 200, base: lang.DefaultWorkerSimulation(),
		release: halves(1, release), job: halves(1, 1), overhead: halves(0, 0),
		replicas: append(slices.Repeat([]int{2}, hour), slices.Repeat([]int{replicas}, hour)...),
	}}}
}

func steps(t *testing.T, run *Run, count int) (minutes Record) {
	for range count {
		minutes = append(minutes, must(run.Step(t.Context())))
	}
	return minutes
}

func TestTheRerunCostsTheMoreOfThenAndToday(t *testing.T) {
	const idle = 12.5
	for name, c := range map[string]struct {
		week            *Week
		recorded, rerun [2]float64
	}{
		"costlier":       {twoHours(2, 2), [2]float64{100, 200}, [2]float64{200, 200}},
		"cheaper":        {twoHours(0.5, 2), [2]float64{100, 50}, [2]float64{100, 50}},
		"fewer replicas": {twoHours(1, 1), [2]float64{100, 200}, [2]float64{200, 200}},
		"more replicas":  {twoHours(1, 4), [2]float64{100, 50}, [2]float64{100, 50}},
	} {
		check := func(record Record, want [2]float64) {
			for half, use := range slices.Collect(slices.Chunk(c.week.Use(record, 0), hour)) {
				if got := stat.Mean(use, nil) - idle; math.Abs(got/want[half]-1) > 0.03 {
					t.Errorf("%s: hour %d used %.0fm, want %v", name, half, got, want)
				}
			}
		}
		check(must(c.week.Record(t.Context())), c.recorded)
		check(steps(t, must(c.week.Start(t.Context(), Limits{1000})), 2*hour), c.rerun)
	}
}

func TestARerunCountsMissesAndGivesUp(t *testing.T) {
	w := twoHours(1, 2)
	if roomy, starved := must(w.Rerun(t.Context(), Limits{500}, 5)), must(w.Rerun(t.Context(), Limits{100}, 5)); roomy.Missed != 0 || starved.Missed != 6 {
		t.Errorf("missed %d with room and %d starved, want 0 and 6", roomy.Missed, starved.Missed)
	}
}

func TestAForkMeetsTheSameLuckAndLeavesItsOriginal(t *testing.T) {
	w := must(Draw(t.Context(), 1))
	want := steps(t, must(w.Start(t.Context(), w.Recorded())), 10)[5:]
	run := must(w.Start(t.Context(), w.Recorded()))
	steps(t, run, 5)
	if starved := steps(t, must(run.Fork(t.Context(), slices.Repeat(Limits{20}, len(w.Workers)))), 5); !starved[4].Missed {
		t.Error("a fork kept its original's limits")
	}
	for _, r := range []*Run{must(run.Fork(t.Context(), w.Recorded())), run} {
		if got := steps(t, r, 5); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTheRecordLacksItsGapsAndEndsOnItsWeekday(t *testing.T) {
	w := twoHours(1, 3)
	w.gaps, w.start = []span{{10, 30}}, 2*day
	tuesday := time.Date(2026, time.January, 13, 12, 0, 0, 0, time.UTC)
	rows := bytes.Split(bytes.TrimSpace(w.CSV(must(w.Record(t.Context())), tuesday)), []byte("\n"))
	last := bytes.Split(rows[len(rows)-1], []byte(","))
	if len(rows) != 1+100 || string(last[0]) != "2026-01-07T02:00:00Z" || string(last[8]) != "3" {
		t.Errorf("got %d rows, which end with %s", len(rows), last)
	}
}
