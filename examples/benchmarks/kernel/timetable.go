package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
)

const (
	slot = 250 * time.Millisecond
	// setUp is the time that a trial has to start its workers, before its load.
	setUp = time.Second
	// spacing parts any two starts by more than a burst, so that peers do not meet one together.
	spacing = 3500 * time.Millisecond
)

// timetable says when each trial's load starts. Trials share the machine, and
// their starts are staggered so that their peaks do not meet.
type timetable []booking

type booking struct {
	trial
	at time.Duration
}

// newTimetable gives each trial, the hardest to fit first, the earliest start at
// which the demand of all stays within room. One that needs more than that runs alone.
func newTimetable(trials []trial, room cgroup.Millicores) (table timetable) {
	var booked []cgroup.Millicores // in each slot
	byPeak := func(a, b trial) int { return cmp.Compare(slices.Max(b.needs()), slices.Max(a.needs())) }
	for _, t := range slices.SortedStableFunc(slices.Values(trials), byPeak) {
		needs, first := t.needs(), 0
		for !fits(needs, booked[first:], room) || slices.ContainsFunc(table, func(b booking) bool { return (b.at - startAt(first)).Abs() < spacing }) {
			first++
		}
		booked = append(booked, make([]cgroup.Millicores, max(first+len(needs)-len(booked), 0))...)
		for i, need := range needs {
			booked[first+i] += need
		}
		table = append(table, booking{t, startAt(first)})
	}
	return table
}

func startAt(first int) time.Duration { return time.Duration(first)*slot + setUp }

func fits(needs, booked []cgroup.Millicores, room cgroup.Millicores) bool {
	for i := range min(len(needs), len(booked)) {
		if booked[i] > 0 && booked[i]+needs[i] > room {
			return false
		}
	}
	return true
}

// needs is the trial's demand in each slot, from its set-up to the end of its grace.
func (t trial) needs() (needs []cgroup.Millicores) {
	load := t.load()
	for at := -setUp; at < t.end()+t.grace(); at += slot {
		need := t.demand(max(load(at), load(at+slot-1)))
		if t.scenario.crowded {
			need += nodeCPU()
		}
		needs = append(needs, need)
	}
	return needs
}

func (table timetable) section() page.Section {
	rows, end := page.Table{{"Trial", "From", "To"}}, time.Duration(0)
	for _, b := range slices.SortedStableFunc(slices.Values(table), func(a, b booking) int { return cmp.Compare(a.at, b.at) }) {
		rows.Add(b.String(), b.at.String(), (b.at + b.end()).String())
		end = max(end, b.at+b.end())
	}
	return page.Section{Caption: fmt.Sprintf("The trials take %s.", end.Round(time.Second)), Table: rows}
}
