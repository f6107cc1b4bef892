package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
)

// String is the week's line under -v.
func (r result) String() string {
	parts := []string{r.verdict()}
	for i, worker := range r.Workers {
		part := fmt.Sprintf("%s×%d was %s peak %.0f plan %s", worker.Name, worker.Replicas(),
			limit(r.Recorded(), i), slices.Max(r.Use(r.record, i)), limit(r.vrb.limits, i))
		if r.oracle != nil {
			part += " oracle " + limit(r.oracle, i)
		}
		parts = append(parts, part)
	}
	if outlook := r.plan.Topologies[0]; outlook.High > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d near the peak (median %.0f) in %.0f-%.0f ms",
			r.inRange(), len(r.vrb.NearPeak), median(r.vrb.NearPeak), outlook.Low, outlook.High))
	}
	for _, p := range r.peers {
		if r.holds(p) {
			parts = append(parts, fmt.Sprintf("%s holds with %d against %d", p.title, r.CPU(p.limits), r.CPU(r.vrb.limits)))
		}
	}
	return strings.Join(append(parts, strings.Join(r.Traits, ", ")), " | ")
}

func (r result) verdict() string {
	word := "holds"
	if !r.holds(r.vrb) {
		word = "BREAKS"
	}
	text := fmt.Sprintf("%3d %-6s", r.Seed, word)
	if r.oracle != nil {
		text += fmt.Sprintf(" %.2f×", r.overOracle(r.vrb))
	}
	text += fmt.Sprintf(" missed %d of %d allowed", r.vrb.Missed, r.Allowed())
	if foretold := r.plan.Topologies[0].Replay.MissedAfter; foretold != nil {
		text += fmt.Sprint(", replay ", *foretold)
	}
	return text + fmt.Sprint(", record ", count(r.record, func(m week.Minute) bool { return m.Missed }))
}

func limit(limits week.Limits, worker int) string {
	if limits[worker] == 0 {
		return "none"
	}
	return fmt.Sprint(int(limits[worker]))
}
