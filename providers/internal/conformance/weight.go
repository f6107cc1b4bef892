package conformance

import (
	"testing"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

func (b Bed) weighs(t *testing.T) {
	first := b.instance(t, b.Busy).Instance
	weigher, weighs := b.Runtime.(providers.Weigher)
	if !weighs {
		if first.Weighting != (record.Weighting{}) {
			t.Errorf("it reads a weight of %+v, and can set none", first.Weighting)
		}
		return
	}
	if first.Weighting.Weight != record.DefaultWeight {
		t.Errorf("it starts with %+v", first.Weighting)
	}
	for _, to := range []record.Weighting{{Weight: record.LeastWeight}, {Weight: 4}, {Weight: record.MostWeight}, first.Weighting} {
		err := weigher.SetWeight(t.Context(), first, to)
		if got := b.instance(t, b.Busy); err != nil || got.Weighting.Weight != to.Weight || b.Actual(t, b.Busy) != FirstLimit {
			t.Errorf("set to %+v, it reads as %+v and really has %s: %v", to, got.Instance, b.Actual(t, b.Busy), err)
		}
	}
}
