package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
)

// measure is one thing that is compared.
type measure struct {
	name, unit string
	of         func(outcome) float64
	// share is set for a percentage, whose error is in points and not in proportion.
	share bool
}

var (
	use = measure{name: "Use", unit: "m", of: func(o outcome) float64 { return float64(cgroup.Rate(o.total().Used, o.length)) }}

	throttled = measure{name: "Throttled", unit: "% of periods", share: true, of: func(o outcome) float64 {
		return 100 * float64(o.total().Throttled) / float64(max(o.total().Periods, 1))
	}}
	stalled = measure{name: "Stalled", unit: "% of time", share: true, of: func(o outcome) float64 {
		return 100 * o.total().Stalled.Seconds() / o.length.Seconds() / float64(len(o.workers))
	}}
	late = measure{name: "Late", unit: "%", share: true, of: func(o outcome) float64 { return 100 * o.late }}
	p95  = measure{name: "p95", unit: "ms", of: func(o outcome) float64 { return 1000 * o.p95.Seconds() }}

	measures = []measure{use, throttled, stalled, late, p95}
)

func sideBySide(all []comparison, length time.Duration, setting string) page.Section {
	header := []string{"Case"}
	for _, m := range measures {
		header = append(header, m.name+", "+m.unit)
	}
	table := page.Table{header}
	for _, c := range all {
		row := []string{c.name}
		for _, m := range measures {
			row = append(row, c.cell(m))
		}
		table.Add(row...)
	}
	return page.Section{Name: "calibration", Table: table, Caption: fmt.Sprintf(
		"Kernel / simulator, over %s for each case. The simulator's figure is the median of %d runs, with their range in brackets where it is wide. Late is over %s. %s.",
		length, phasings, lateAfter, setting)}
}

func (c comparison) cell(m measure) string {
	least, median, most := c.spread(m)
	cell := fmt.Sprintf("%.0f / %.0f", m.of(c.kernel), median)
	if most-least > max(3, median/10) { // the offsets matter
		cell += fmt.Sprintf(" (%.0f to %.0f)", least, most)
	}
	return cell
}

// errorIn is in points for a share, and otherwise in percent of the kernel's figure.
func (c comparison) errorIn(m measure) float64 {
	_, median, _ := c.spread(m)
	if m.share {
		return median - m.of(c.kernel)
	}
	return 100 * (median/m.of(c.kernel) - 1)
}

func errorsOf(all []comparison) page.Section {
	table := page.Table{{"Measure", "Mean error, either way", "Lowest", "Highest"}}
	for _, m := range measures {
		var errs []float64
		var size float64
		for _, c := range all {
			errs = append(errs, c.errorIn(m))
			size += math.Abs(c.errorIn(m)) / float64(len(all))
		}
		unit := "%"
		if m.share {
			unit = " points"
		}
		table.Add(m.name, fmt.Sprintf("%.1f%s", size, unit), fmt.Sprintf("%+.1f%s", slices.Min(errs), unit), fmt.Sprintf("%+.1f%s", slices.Max(errs), unit))
	}
	const caption = "The simulator's median less the kernel's figure, over those rows. Except in use, above 0 is harsher than the kernel."
	return page.Section{Name: "calibration errors", Caption: caption, Table: table}
}
