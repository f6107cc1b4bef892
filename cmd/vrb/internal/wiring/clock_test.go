package wiring_test

import (
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/wiring"
	"github.com/vrebalance/vrb/lang"
)

func open(t *testing.T, runtime lang.RuntimeKind) *wiring.Providers {
	t.Helper()
	config := &lang.Config{Nodes: []lang.Node{{Name: "n", Runtime: &lang.Runtime{Kind: runtime}}}}
	p, err := wiring.Open(config, filepath.Join(t.TempDir(), "vrb.db"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSimulatedClocksBeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		paced := open(t, lang.Simulator)
		paced.Pace(time.Minute)
		for name, p := range map[string]*wiring.Providers{"simulated": open(t, lang.Simulator), "paced": paced} {
			calls := 0
			stop := p.Every(time.Second, func() { calls++ })
			for range 2 {
				if err := p.Sleep(t.Context(), 3500*time.Millisecond); err != nil {
					t.Fatal(err)
				}
				stop()
			}
			if calls != 3 {
				t.Errorf("the %s clock made %d calls, want 3", name, calls)
			}
		}
	})
}

// The real clock's ticks come from the kernel, so no bubble can stand in for its time.
func TestTheRealClockBeatsAndStoppingWaitsForACallUnderWay(t *testing.T) {
	var calls, ended atomic.Int64
	third := make(chan struct{})
	stop := open(t, lang.Cgroup).Every(time.Millisecond, func() {
		if calls.Add(1) == 3 {
			close(third)
		}
		time.Sleep(20 * time.Millisecond)
		ended.Add(1)
	})
	<-third
	stop()
	atStop := ended.Load()
	time.Sleep(50 * time.Millisecond)
	if calls.Load() != atStop {
		t.Errorf("%d calls had ended when stop returned, and %d were made", atStop, calls.Load())
	}
}
