//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

func TestMain(m *testing.M) {
	chain.WorkIfAsked()
	os.Exit(m.Run())
}

func TestEachKindOfPeerSizesARealChain(t *testing.T) {
	command := filepath.Join(t.TempDir(), "vrb")
	if printed, err := exec.Command("go", "-C", "../../..", "build", "-o", command, "./cmd/vrb").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	o, err := parseOptions(append(strings.Fields("-scenario steady -peer vrb,vrebalance,rough,none -warm-up 0s -length 6s -interval 1s -vrb"), command))
	if err != nil {
		t.Fatal(err)
	}
	all, _, err := measure(t.Context(), o, newTimetable(o.trials(), o.room))
	if err != nil || len(all) != len(o.peers) {
		t.Fatalf("got %d results, %v", len(all), err)
	}
	for _, r := range all {
		s, last := r.score(), r.seconds[len(r.seconds)-1]
		if !slices.EqualFunc(r.batches, all[0].batches, func(a, b chain.Batch) bool { return a.Due == b.Due }) {
			t.Errorf("%s had arrivals of its own", r)
		}
		if s.used == 0 || s.percentile(50) == chain.Never {
			t.Errorf("%s did no work", r)
		}
		if r.peer.command != "" && slices.Max(s.changes) == 0 {
			t.Errorf("%s changed no base", r)
		}
		cut := slices.ContainsFunc(last, func(a account) bool { return a.limit < o.firstLimit-1 })
		if r.peer.command != published && cut != r.peer.setsLimits() { // whose trials may go either way
			t.Errorf("%s ended with %+v", r, last)
		}
	}
}
