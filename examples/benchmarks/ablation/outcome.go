package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/trial"
)

// outcome has a tally for each topology of each run, in the same order for every variant.
type outcome []trial.Tally

var header = []string{"Change", "Minutes missed", "CPU", "Resized", "Range held", "Width"}

// total is the whole as one tally.
func (o outcome) total() (sum trial.Tally) {
	for _, t := range o {
		sum.Missed, sum.Resized, sum.Covered = sum.Missed+t.Missed, sum.Resized+t.Resized, sum.Covered+t.Covered
		sum.Allotted += t.Allotted
		sum.Loads, sum.Widths = append(sum.Loads, t.Loads...), append(sum.Widths, t.Widths...)
	}
	return sum
}

// row is the defaults' own.
func (o outcome) row() []string {
	sum := o.total()
	missed, cpu := fmt.Sprintf("%d of %d", sum.Missed, len(sum.Loads)), fmt.Sprintf("%.0fm", sum.Allotted/float64(len(sum.Loads)))
	return append([]string{"None", missed, cpu}, o.sideEffects()...)
}

// rowAgainst gives the differences from the defaults, with their standard errors over the paired runs.
func (o outcome) rowAgainst(usual outcome, name string) []string {
	var misses, cpu []float64
	for i, t := range o {
		misses, cpu = append(misses, float64(t.Missed-usual[i].Missed)), append(cpu, 100*(t.Allotted/usual[i].Allotted-1))
	}
	n := float64(len(o))
	return append([]string{
		name,
		fmt.Sprintf("%+.0f ± %.0f", n*stat.Mean(misses, nil), n*standardError(misses)),
		fmt.Sprintf("%+.1f ± %.1f%%", stat.Mean(cpu, nil), standardError(cpu)),
	}, o.sideEffects()...)
}

func (o outcome) sideEffects() []string {
	sum := o.total()
	share := func(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole)) }
	if len(sum.Widths) == 0 {
		return []string{share(sum.Resized, len(sum.Loads)), "–", "–"}
	}
	slices.Sort(sum.Widths)
	return []string{share(sum.Resized, len(sum.Loads)), share(sum.Covered, len(sum.Widths)), fmt.Sprintf("%.2f×", sum.Widths[len(sum.Widths)/2])}
}

func standardError(values []float64) float64 {
	return stat.StdDev(values, nil) / math.Sqrt(float64(len(values)))
}
