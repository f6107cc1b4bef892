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

func TestEveryClockBeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		paced := open(t, lang.Simulator)
		paced.Pace(time.Minute)
		for name, p := range map[string]*wiring.Providers{"real": open(t, lang.Cgroup), "simulated": open(t, lang.Simulator), "paced": paced} {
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

func TestStoppingWaitsForACallUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calling atomic.Bool
		stop := open(t, lang.Cgroup).Every(time.Minute, func() {
			calling.Store(true)
			time.Sleep(2 * time.Second)
			calling.Store(false)
		})
		time.Sleep(time.Minute + time.Second)
		stop()
		if calling.Load() {
			t.Error("stop returned during a call")
		}
	})
}
