package hindsight

import (
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
)

func TestTheResultHoldsAndNoWorkerHasCPUToSpare(t *testing.T) {
	w, err := week.Draw(t.Context(), 4)
	if err != nil {
		t.Fatal(err)
	}
	w.Load = w.Load[:600] // ten hours of it are quick to search
	least, err := Least(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	holds := func(limits week.Limits) bool {
		outcome, err := w.Rerun(t.Context(), limits, w.Allowed())
		if err != nil {
			t.Fatal(err)
		}
		return outcome.Missed <= w.Allowed()
	}
	if !holds(least) {
		t.Errorf("%v does not hold", least)
	}
	for i := range least {
		if lower := append(append(least[:i:i], least[i]-2*step), least[i+1:]...); holds(lower) {
			t.Errorf("found %v, but %v holds too", least, lower)
		}
	}
}
