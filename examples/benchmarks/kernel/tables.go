package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
)

const (
	targetsSection = "targets"
	blank          = "–"
)

// sections are a table for each scenario that has results, and then the targets.
func (all results) sections(scenarios []scenario) (sections []page.Section) {
	judged := page.Table{{"Scenario", "Target", "Figure", "Result"}}
	for _, s := range scenarios {
		standings := all.of(s.name)
		if len(standings) == 0 {
			continue
		}
		section := page.Section{Name: s.name, Caption: standings[0].caption(), Table: scoreTable(s, standings)}
		for _, v := range verdicts(s, standings) {
			if s.name == quietScenario { // it runs apart, so its verdict stays with its table
				section.Caption += fmt.Sprintf(" %s: %s.", v.target, page.Result(v.met))
			} else {
				judged.Add(s.title, v.target, v.figure, page.Result(v.met))
			}
		}
		sections = append(sections, section)
	}
	if len(judged) > 1 {
		sections = append(sections, page.Section{Name: targetsSection, Caption: "vrb against its targets.", Table: judged})
	}
	return sections
}

func (s standing) caption() string {
	t, rounds := s.trial, ""
	if s.rounds > 1 {
		rounds = fmt.Sprintf("%d rounds of ", s.rounds)
	}
	return fmt.Sprintf("%s: %s%g s after a warm-up of %g s, in intervals of %g s.",
		t.scenario.title, rounds, t.length.Seconds(), t.warmUp.Seconds(), t.interval.Seconds())
}

func scoreTable(in scenario, standings []standing) page.Table {
	table := page.Table{{"Peer", "Events late", "Intervals missed", "p95", "p99", "CPU used", "CPU charged", "Charged ÷ used", "Base changes"}}
	if in.crowded {
		table[0] = append(table[0], "Flood's events a second")
	}
	for _, s := range standings {
		p, ratio := s.trial.peer, blank
		if p.setsLimits() {
			ratio = fmt.Sprintf("%.2f", s.chargeRatio())
		}
		row := []string{
			p.title, percent(s.lateShare()), fmt.Sprintf("%d of %d", s.missed, s.intervals), latency(s.percentile(95)), latency(s.percentile(99)),
			fmt.Sprintf("%.0fm", s.used), s.charge(p), ratio, cmp.Or(listed(s.changes, func(n int) any { return n }), blank),
		}
		if in.crowded {
			row = append(row, fmt.Sprintf("%.0f", s.throughput))
		}
		table.Add(row...)
	}
	return table
}

// trace is every second of a trial. An event belongs to the second in which it was due.
func (r *result) trace() page.Section {
	due := make([][]time.Duration, len(r.seconds))
	for _, b := range r.batches {
		due[b.Due/time.Second] = append(due[b.Due/time.Second], b.Latency)
	}
	table := page.Table{{"Second", "Events", "Late", "Slowest", "Use (m)", "Limit (m)", "Stalled (ms)"}}
	for i, s := range r.seconds {
		late := slices.DeleteFunc(slices.Clone(due[i]), func(l time.Duration) bool { return l <= r.slo })
		limits := blank
		if r.peer.setsLimits() {
			limits = listed(s, func(a account) any { return fmt.Sprintf("%.0f", a.limit) })
		}
		table.Add(fmt.Sprint(i-int(r.warmUp/time.Second)), fmt.Sprint(r.batch*len(due[i])), fmt.Sprint(r.batch*len(late)), latency(slices.Max(append(due[i], 0))),
			listed(s, func(a account) any { return fmt.Sprintf("%.0f", a.used) }), limits, listed(s, func(a account) any { return a.stalled.Milliseconds() }))
	}
	return page.Section{Caption: fmt.Sprintf("%s, whose warm-up ends at second 0.", r.trial), Table: table}
}

func (s score) charge(p peer) string {
	if !p.setsLimits() {
		return blank
	}
	return fmt.Sprintf("%.0fm", s.charged)
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func latency(d time.Duration) string {
	if d == chain.Never {
		return "never"
	}
	return fmt.Sprint(d.Round(time.Millisecond).Milliseconds(), " ms")
}

// listed gives one figure for each worker.
func listed[T any](workers []T, figure func(T) any) string {
	texts := make([]string, len(workers))
	for i, w := range workers {
		texts[i] = fmt.Sprint(figure(w))
	}
	return strings.Join(texts, " / ")
}
