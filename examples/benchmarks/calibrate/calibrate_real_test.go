//go:build real

package main

import (
	"math"
	"os"
	"testing"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

func TestMain(m *testing.M) {
	chain.WorkIfAsked()
	os.Exit(m.Run())
}

// Floods want all that they can get, so a busy machine moves neither figure much.
func TestTheKernelAndTheSimulatorAgreeOnFloods(t *testing.T) {
	o, err := parseOptions([]string{"-for", "3s", "-case", "^Flood|300 to 100"})
	check(t, err)
	k, err := openKernel()
	check(t, err)
	defer func() { check(t, k.close()) }()

	limited, err := compare(t.Context(), k, o.trials[0])
	check(t, err)
	if off := limited[0].errorIn(use); math.Abs(off) > 20 {
		t.Errorf("under a limit, use is %s", limited[0].cell(use))
	}
	weighted, err := compare(t.Context(), k, o.trials[1])
	check(t, err)
	heavy, light := weighted[0], weighted[1]
	onKernel, simulated := use.of(heavy.kernel)/use.of(light.kernel), use.of(heavy.simulated[0])/use.of(light.simulated[0])
	if math.Abs(simulated/onKernel-1) > 0.2 {
		t.Errorf("on one core, use is %s and %s", heavy.cell(use), light.cell(use))
	}
}
