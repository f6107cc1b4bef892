package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
)

// The targets.
const (
	mostOverOracle            = 1.25
	leastInRange, mostInRange = 85, 95 // per cent
)

const none = "–"

func summary(results []result) page.Section {
	table := page.Table{{"Measure", "Value", "Target", "Result"}}
	broken := count(results, func(r result) bool { return !r.holds(r.vrb) })
	table.Add("Plans that break the budget", outOf(broken, len(results)), "0", page.Result(broken == 0))
	if results[0].oracle != nil {
		addCPU(&table, results, broken)
	}
	table.Add("Weeks with no cut at all", outOf(count(results, func(r result) bool { return !r.cuts() }), len(results)), none, none)
	for i, p := range results[0].peers {
		held := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.holds(r.peers[i]) })
		leaner := count(held, func(r result) bool { return r.holds(r.vrb) && r.CPU(r.vrb.limits) < r.CPU(r.peers[i].limits) })
		table.Add(fmt.Sprintf("Weeks that %s holds", p.title), outOf(len(held), len(results)), none, none)
		if len(held) > 0 {
			table.Add("Of those, vrb holds with less CPU", outOf(leaner, len(held)), "All", page.Result(leaner == len(held)))
		}
	}
	addRange(&table, results)
	caption := fmt.Sprintf("The default plan of %d generated weeks (seeds %d to %d), each run again under its limits.",
		len(results), results[0].Seed, results[len(results)-1].Seed)
	return page.Section{Name: "weeks", Caption: caption, Table: table}
}

// addCPU gives no credit for a mean that broken plans have lowered.
func addCPU(table *page.Table, results []result, broken int) {
	var ratios, unhindered []float64
	for _, r := range results {
		ratios = append(ratios, r.overOracle(r.vrb))
		if !r.HasBackgroundJob() && !r.plan.holdsCuts() {
			unhindered = append(unhindered, r.overOracle(r.vrb))
		}
	}
	mean := stat.Mean(ratios, nil)
	table.Add("CPU over the oracle's, mean", fmt.Sprintf("%.3f", mean), fmt.Sprint(mostOverOracle), page.Result(broken == 0 && mean <= mostOverOracle))
	if len(unhindered) > 0 {
		table.Add(fmt.Sprintf("The same, in the %d weeks with no background job and no hold on cuts", len(unhindered)), fmt.Sprintf("%.3f", stat.Mean(unhindered, nil)), none, none)
	}
	table.Add("CPU over the oracle's, median", fmt.Sprintf("%.2f", median(ratios)), none, none)
	table.Add("CPU over the oracle's, worst", fmt.Sprintf("%.2f", slices.Max(ratios)), none, none)
}

// addRange weighs the weeks alike, since a steady one has a hundred times as
// many minutes near its peak as one with a burst.
func addRange(table *page.Table, results []result) {
	var shares, widths []float64
	inside, minutes := 0, 0
	for _, r := range results {
		if outlook := r.plan.Topologies[0]; outlook.High > 0 {
			inside, minutes = inside+r.inRange(), minutes+len(r.vrb.NearPeak)
			shares, widths = append(shares, 100*float64(r.inRange())/float64(len(r.vrb.NearPeak))), append(widths, outlook.High/outlook.Low)
		}
	}
	table.Add("Plans with a predicted range", outOf(len(shares), len(results)), none, none)
	if len(shares) == 0 {
		return
	}
	share := stat.Mean(shares, nil)
	table.Add("Latencies near the peak in that range, mean of the weeks", fmt.Sprintf("%.1f%%", share),
		fmt.Sprintf("%d to %d%%", leastInRange, mostInRange), page.Result(leastInRange <= share && share <= mostInRange))
	table.Add("The same, of all such minutes", fmt.Sprintf("%.1f%%", 100*float64(inside)/float64(minutes)), none, none)
	table.Add("The range's high over its low, median", fmt.Sprintf("%.2f", median(widths)), none, none)
}

// inRange counts the minutes near the peak whose latency was as predicted.
func (r result) inRange() int {
	outlook := r.plan.Topologies[0]
	return count(r.vrb.NearPeak, func(ms float64) bool { return outlook.Low <= ms && ms <= outlook.High })
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func outOf(some, all int) string { return fmt.Sprintf("%d of %d", some, all) }
