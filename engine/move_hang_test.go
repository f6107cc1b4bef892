package engine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// stalledMover never ends a copy, and calls each second while the world goes on.
type stalledMover struct {
	providers.Mover
	rig  *moveRig
	each func(second int)
}

func (m stalledMover) CopyState(ctx context.Context, _ providers.Move, _ providers.Blueprint) error {
	for second := 1; ctx.Err() == nil; second++ {
		_ = m.rig.world.Sleep(ctx, time.Second)
		time.Sleep(time.Second)
		m.each(second)
	}
	return ctx.Err()
}

func TestAMoveThatHangsHoldsNothingUpAndIsUndone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newMoveRig(t, noWarmUp, func(c *lang.Config) { c.Placement.Automatic, c.Quotas.Guard = true, true })
		r.apply(nil)
		a := func() record.Instance { return r.on("x", "a")[0].Instance }
		var lasted int
		each := func(second int) {
			switch lasted = second; second {
			case 2:
				check(t, r.world.Runtime("x").SetLimit(t.Context(), a(), 10))
			case 7:
				if a().Limit == 10 {
					t.Error("the guard left another worker to starve")
				}
			case 15:
				_, err := r.engine().Pause(t.Context(), r.config, engine.PauseOptions{Raise: true})
				check(t, err)
				equal(t, a().Limit, 1000)
			}
		}
		r.openRuntime = func(node string) providers.Runtime {
			return stalledMover{r.world.Runtime(node).(providers.Mover), r, each}
		}
		r.to = places{"b": "z"}
		var passesMeanwhile int
		r.watch(6, engine.WatchOptions{OnPass: func(engine.Pass) {
			if r.running("b") == "" {
				passesMeanwhile++
			}
		}})
		if lasted < 29 || lasted > 32 || passesMeanwhile < 2 {
			t.Errorf("it hung for %d s, with %d passes", lasted, passesMeanwhile)
		}
		equal(t, r.running("b"), "y")
		mentions(t, r.log.String(), "msg=moving")
		mentions(t, r.history(), "no progress")
	})
}
