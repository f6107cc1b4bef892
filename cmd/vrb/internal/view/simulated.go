package view

import (
	"fmt"
	"math"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/cmd/vrb/internal/whatif"
	"github.com/vrebalance/vrb/state/record"
)

// Simulated writes a table for each topology of a what-if run, and what was assumed.
func Simulated(out *terminal.Stream, result whatif.Result) {
	for _, t := range result.Topologies {
		out.Line(terminal.Bold.Text(t.Name), plain(fmt.Sprintf(": %s in all but %s of intervals, under a load of %s (%s)",
			objective(t.Statistic, t.SLO), percent(t.Budget), rateRange(t), t.Load)))
		table := terminal.NewTable("Limits", "Intervals missed", "Mean CPU", "Against fixed", "Changes")
		row := func(name string, o whatif.Outcome) {
			table.Add(plain(name), misses(o.Misses, o.Intervals, t.Budget), plain(totalCPU(o.MeanCPU)),
				plain(against(o.MeanCPU, t.Fixed.MeanCPU)), plain(grouped(float64(o.Changes))))
		}
		row("fixed, as now", t.Fixed)
		row("watch with "+string(result.Algorithm), t.Watch)
		if t.OracleCPU.Known {
			table.Add(plain("oracle"), plain("within budget"), plain(totalCPU(t.OracleCPU)), plain(against(t.OracleCPU, t.Fixed.MeanCPU)), plain(unknown))
		}
		out.Table(table)
		out.Line()
	}
	for _, note := range result.Notes {
		out.Wrapped(terminal.Bold.Text("Note: "), "      ", plain(note))
	}
	out.Linef("Simulated %s, with watch learning from nothing. No real limit or state was changed.", Duration(result.Length()))
}

func rateRange(t whatif.Topology) string {
	if low, peak := rate(t.LowRate), rate(t.PeakRate); low != peak {
		return low + " to " + peak
	}
	return rate(t.PeakRate)
}

func totalCPU(cpu record.Maybe[record.Usage]) string {
	if !cpu.Known {
		return "no limit"
	}
	return usage(cpu.Value)
}

// against gives "-40%" for 600m against 1000m.
func against(cpu, base record.Maybe[record.Usage]) string {
	if !cpu.Known || !base.Known {
		return unknown
	}
	if change := math.Round(100 * float64(cpu.Value/base.Value-1)); change != 0 {
		return fmt.Sprintf("%+.0f%%", change)
	}
	return "0%"
}
