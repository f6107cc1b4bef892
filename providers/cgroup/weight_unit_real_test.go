//go:build real && linuxbed && linux

package cgroup

import (
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

func TestUnitWeightsSurviveAReloadAndAreRestored(t *testing.T) {
	r, lasting := open(t, ""), startIdle(t, "weight-lasting", "")
	run(t, "systemctl", "set-property", lasting.Name, "CPUWeight=70")
	firsts := map[lang.Target]string{
		startIdle(t, "weight-unset", ""):               pick("1024", "100"),
		startIdle(t, "weight-set", "CPUWeight=50"):     pick("512", "50"),
		startIdle(t, "weight-shares", "CPUShares=777"): pick("777", "75"),
		lasting: pick("716", "70"),
	}
	check := func(want func(lang.Target) string) {
		t.Helper()
		for _, when := range []string{"at once", "after a reload"} {
			for target := range firsts {
				if got := kernelWeight(t, "/system.slice/"+target.Name); got != want(target) {
					t.Errorf("%s, %s has %s, want %s", when, target.Name, got, want(target))
				}
			}
			reload(t)
		}
	}
	met := map[lang.Target]record.Instance{}
	for target := range firsts {
		met[target] = instance(t, r, target).Instance
		must(t, r.SetWeight(t.Context(), met[target], record.Weighting{Weight: 2500}))
		if got := instance(t, r, target); got.Weighting.Weight != 2500 || got.Parent != "/system.slice" {
			t.Errorf("it reads as %+v", got.Instance)
		}
	}
	check(func(lang.Target) string { return pick("25600", "2500") })
	for target, first := range met {
		must(t, r.SetWeight(t.Context(), first, first.Weighting))
		if got := instance(t, r, target).Weighting; got != first.Weighting {
			t.Errorf("%s came with %+v and reads as %+v", target.Name, first.Weighting, got)
		}
	}
	check(func(target lang.Target) string { return firsts[target] })
}
