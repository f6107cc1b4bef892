package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/variant"
	"github.com/vrebalance/vrb/plan"
)

func TestEveryAblationChangesTheTuning(t *testing.T) {
	variants, err := variant.Named("")
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range variants {
		if tuning, err := v.Tuning(); err != nil || *tuning == plan.DefaultTuning() {
			t.Errorf("%s changes nothing: %v", v, err)
		}
	}
}

func TestRefusesWhatTheTuningDoesNotHave(t *testing.T) {
	for _, rule := range []string{"Ris", "Risk.Leeway.More=1", "Risk.Leeway=much", "Risk.Leeway+Nothing"} {
		if _, err := parseOptions([]string{"-scenario=steady", "-rule", rule}); err == nil {
			t.Errorf("accepted %s", rule)
		}
	}
}

func TestARowIsTheDifferenceFromTheDefaults(t *testing.T) {
	t.Chdir("..")
	var out strings.Builder
	args := []string{"-scenario=steady", "-length=10m", "-cache", t.TempDir(), "-rule=Risk.Leeway=2,Search.Busiest=0.4"}
	if err := run(t.Context(), args, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	cpu := func(field string) string {
		_, row, _ := strings.Cut(out.String(), field)
		cells := strings.Fields(row)
		return cells[slices.Index(cells, "±")+2]
	}
	if same, richer := cpu("Risk.Leeway"), cpu("Search.Busiest"); same != "+0.0" || richer[0] != '+' || richer == same {
		t.Errorf("want no more CPU at the default value, and more at a lower utilisation:\n%s", &out)
	}
}
