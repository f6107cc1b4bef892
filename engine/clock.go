package engine

import (
	"context"
	"sync"
	"time"

	"github.com/vrebalance/vrb/engine/internal/distress"
)

const (
	// leastLateness is how late any interval may end, however short: a node
	// that hangs holds the loop up for its deadline.
	leastLateness = readTimeout + 5*time.Second
	// clockSkew is more than a wall clock is slewed by within an interval.
	clockSkew = 2 * time.Second
	tick      = distress.Tick
)

// clockJumped reports whether an interval that was to run from start to due,
// and ended at end, had a gap in it.
func clockJumped(start, due, end time.Time) bool {
	// Round(0) drops the monotonic reading, which a suspend stops and a jump leaves alone.
	onTheWall := end.Round(0).Sub(start.Round(0))
	if (onTheWall - end.Sub(start)).Abs() > clockSkew {
		return true
	}
	planned := due.Sub(start)
	return onTheWall <= planned/2 || onTheWall > planned+max(planned/2, leastLateness)
}

func (e *Engine) sleepUntil(ctx context.Context, due time.Time) error {
	if wait := due.Sub(e.clock.Now()); wait > 0 {
		return e.clock.Sleep(ctx, wait)
	}
	return ctx.Err()
}

// tickUntil sleeps until due, and calls do about once a second on the way.
func (e *Engine) tickUntil(ctx context.Context, due time.Time, do func()) error {
	for due.Sub(e.clock.Now()) > tick {
		if err := e.clock.Sleep(ctx, tick); err != nil {
			return err
		}
		do()
	}
	return e.sleepUntil(ctx, due)
}

// await waits for another goroutine's work until a time on the engine's clock,
// and reports whether it is done. It lets no simulated time pass, so that a
// simulation goes the same way however slow the machine.
func (e *Engine) await(ctx context.Context, done <-chan struct{}, until time.Time) bool {
	for {
		left := until.Sub(e.clock.Now())
		timer := time.NewTimer(min(max(left, 0), tick))
		select {
		case <-done:
			timer.Stop()
			return true
		case <-ctx.Done():
			timer.Stop()
			return false
		case <-timer.C:
		}
		if !e.clock.Now().Before(until) {
			return false
		}
	}
}

// inBackground starts work, and gives a channel that is closed when it ends.
func inBackground(group *sync.WaitGroup, work func()) <-chan struct{} {
	done := make(chan struct{})
	group.Go(func() {
		defer close(done)
		work()
	})
	return done
}
