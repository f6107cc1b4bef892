//go:build real && linux

package cgroup

import (
	"os"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/state/record"
)

func weightFile(name string) string { return cpuMount + name + pick("/cpu.shares", "/cpu.weight") }

// kernelWeight gives the default for a cgroup that is outside the cpu controller.
func kernelWeight(t *testing.T, name string) string {
	text, err := os.ReadFile(weightFile(name))
	if os.IsNotExist(err) {
		return pick("1024", "100")
	}
	must(t, err)
	return strings.TrimSpace(string(text))
}

func TestRealWeightsAreRestoredExactly(t *testing.T) {
	r, top := open(t, ""), newTop(t)
	name := create(t, top+"/parse")
	put(t, weightFile(name), "777")
	first := instance(t, r, cgroupAt(name)).Instance
	if first.Weighting.Weight != pick[record.Weight](76, 777) || first.Parent != top {
		t.Errorf("it reads as %+v", first)
	}
	for _, c := range []struct {
		to   record.Weighting
		want string
	}{{record.Weighting{Weight: 2500}, pick("25600", "2500")}, {first.Weighting, "777"}} {
		must(t, r.SetWeight(t.Context(), first, c.to))
		if got := kernelWeight(t, name); got != c.want {
			t.Errorf("%+v leaves it with %s, want %s", c.to, got, c.want)
		}
	}
	wantError(t, r.SetWeight(t.Context(), first, record.Weighting{Weight: 10_001}), "from 1 to 10000")

	if exists(cpuMount+name, "cpu.idle") { // since Linux 5.15
		put(t, cpuMount+name+"/cpu.idle", "1")
		if got := instance(t, r, cgroupAt(name)).Weighting; got != (record.Weighting{}) {
			t.Errorf("an idle cgroup reads as %+v", got)
		}
	}
}
