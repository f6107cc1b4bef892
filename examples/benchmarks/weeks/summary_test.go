package main

import (
	"slices"
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
)

func TestAPlanThatBreaksTheBudgetIsNotLeaner(t *testing.T) {
	w, err := week.Draw(t.Context(), 4)
	if err != nil {
		t.Fatal(err)
	}
	try := func(limit week.Limits, missed int) tried {
		return tried{"KRR", slices.Repeat(limit, len(w.Workers)), week.Outcome{Missed: missed}}
	}
	oracle, peer := try(week.Limits{100}, 0).limits, []tried{try(week.Limits{200}, 0)}
	table := summary([]result{
		{Week: w, oracle: oracle, peers: peer, vrb: try(week.Limits{150}, w.Allowed())},
		{Week: w, oracle: oracle, peers: peer, vrb: try(week.Limits{90}, w.Allowed()+1)},
		{Week: w, oracle: oracle, peers: []tried{try(week.Limits{50}, 900)}, vrb: try(week.Limits{6000}, 0)},
	}).Table
	var got []string
	for _, row := range table[1:] {
		got = append(got, row[1])
	}
	if want := []string{"1 of 3", "20.800", "20.800", "1.50", "60.00", "1 of 3", "2 of 3", "1 of 2", "0 of 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeedsAreRangesOfTuningSeeds(t *testing.T) {
	if got, err := parseSeeds("2-4,9"); err != nil || !slices.Equal(got, []uint64{2, 3, 4, 9}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, list := range []string{"", "0", "4-2", "x", "101"} {
		if got, err := parseSeeds(list); err == nil {
			t.Errorf("%q gave %v", list, got)
		}
	}
}
