package main

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

func TestTrialsShareTheMachineOnlyWhereThereIsRoom(t *testing.T) {
	o, err := parseOptions(nil)
	if err != nil {
		t.Fatal(err)
	}
	table, mostAtOnce := newTimetable(o.trials(), o.room), 0
	for at := time.Duration(0); at < 2*time.Hour; at += slot {
		var running []booking
		var demand cgroup.Millicores
		crowded := false
		for _, b := range table {
			if at >= b.at && at < b.at+b.end() {
				running, demand = append(running, b), demand+b.demand(b.load()(at-b.at))
				crowded = crowded || b.scenario.crowded
			}
		}
		if len(running) > 1 && (crowded || demand > o.room) {
			t.Fatalf("at %s, %v need %.0fm of %.0fm", at, running, demand, o.room)
		}
		mostAtOnce = max(mostAtOnce, len(running))
	}
	if mostAtOnce < 2 {
		t.Error("no trials ran side by side")
	}
}
