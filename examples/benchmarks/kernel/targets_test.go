package main

import (
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

func TestVerdicts(t *testing.T) {
	// Each has 1,000 batches, and uses 100m.
	charged := func(p peer, late int, cpu cgroup.Millicores) standing {
		return standing{trial: trial{peer: p}, rounds: 1, score: score{latencies: make([]time.Duration, 1000), late: late, used: 100, charged: cpu}}
	}
	flooding := func(p peer, late int, throughput float64) standing {
		s := charged(p, late, 0)
		s.throughput = throughput
		return s
	}
	changing := func(length time.Duration, changes ...int) standing {
		s := charged(vrb, 0, 0)
		s.trial.length, s.changes = length, changes
		return s
	}
	for _, c := range []struct {
		name, scenario string
		standings      []standing
		want           []bool
	}{
		{"at the bounds, with no rival", "steps", []standing{charged(vrb, 10, 130), charged(noLimit, 0, 100)}, []bool{true, true}},
		{"past the bounds", "bursts", []standing{charged(vrb, 11, 131)}, []bool{false, false}},
		{"steady load allows less CPU", "steady", []standing{charged(vrb, 0, 116)}, []bool{true, false}},
		{"a rival better in both", "day", []standing{charged(rough, 4, 119), charged(vrb, 5, 120)}, []bool{false}},
		{"rivals better in one", "day", []standing{charged(vrb, 5, 120), charged(rough, 5, 110), charged(vrebalance, 0, 121)}, []bool{true}},
		{"as good as weights", "crowded", []standing{flooding(vrb, 2, 90), flooding(weighted, 2, 100)}, []bool{true, true}},
		{"worse than weights", "crowded", []standing{flooding(vrb, 3, 89), flooding(weighted, 2, 100)}, []bool{false, false}},
		{"no weights to compare with", "crowded", []standing{flooding(vrb, 0, 100), flooding(noLimit, 9, 1)}, nil},
		{"a quiet hour", "quiet", []standing{changing(time.Hour, 6, 6)}, []bool{true}},
		{"one restless worker", "quiet", []standing{changing(time.Hour, 0, 7)}, []bool{false}},
		{"less than an hour", "quiet", []standing{changing(time.Minute, 0)}, nil},
		{"no vrb", "steps", []standing{charged(rough, 0, 100)}, nil},
	} {
		in, err := scenarioNamed(c.scenario)
		var got []bool
		for _, v := range verdicts(in, c.standings) {
			got = append(got, v.met)
		}
		if !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%s: got %v, %v; want %v", c.name, got, err, c.want)
		}
	}
}
