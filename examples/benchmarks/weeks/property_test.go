package main

import (
	"os"
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cache"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/project"
)

func TestADefaultPlanCutsAndHoldsItsWeek(t *testing.T) {
	c, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	j := judge{options{vrb: os.Getenv("VRB"), quick: true}, c}
	if j.vrb == "" {
		if j.vrb, err = project.Build(t.Context(), t.TempDir()); err != nil {
			t.Fatal(err)
		}
	}
	// These have few workers, so are quick, and between them jobs, bursts,
	// releases, a gap and changes of replicas. All were recorded with CPU to spare.
	for _, seed := range []uint64{15, 21, 22} {
		r, err := j.week(t.Context(), seed)
		if err != nil {
			t.Fatal(err)
		}
		if !r.holds(r.vrb) {
			t.Errorf("the plan breaks the budget:\n%v", r)
		}
		if !r.cuts() {
			t.Errorf("the plan cuts nothing:\n%v", r)
		}
	}
}
