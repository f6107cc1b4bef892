package faultsim

import (
	"context"
	"testing"
	"time"
	"unsafe"
)

// outsideBubble has a monotonic reading, which times in a bubble lack.
var outsideBubble = time.Now()

// clockReading is what [time.Now] gives on a machine that has been up for some
// time. No exported function sets the two readings apart, as a jump does.
func clockReading(wall time.Time, up time.Duration) time.Time {
	type layout struct {
		_         uint64
		monotonic time.Duration
	}
	reading := outsideBubble.Add(wall.Sub(outsideBubble))
	(*layout)(unsafe.Pointer(&reading)).monotonic = up
	return reading
}

func TestAJumpMovesOnlyTheWallClock(t *testing.T) {
	noon := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)
	before, after := clockReading(noon, time.Minute), clockReading(noon.Add(-time.Hour), 2*time.Minute)
	if passed, onTheWall := after.Sub(before), after.Round(0).Sub(noon); passed != time.Minute || onTheWall != -time.Hour {
		t.Errorf("%s passed, and the wall clock moved by %s", passed, onTheWall)
	}
}

// Now implements [providers.Clock].
func (p *process) Now() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return clockReading(p.wall(), p.age())
}

// Sleep implements [providers.Clock].
func (p *process) Sleep(ctx context.Context, d time.Duration) error {
	if err := p.wait(ctx, d, "sleep"); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.woke()
	return nil
}

// wait lasts for a time, or until the context or the process ends. It wakes a
// little late, so that no two goroutines wake at once and their order is fixed.
func (p *process) wait(ctx context.Context, d time.Duration, call string) (err error) {
	if p.isDead() {
		return errKilled
	}
	late := time.Microsecond + time.Duration(scatter(p.age(), call)*float64(time.Millisecond))
	timer := time.NewTimer(d + late)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-p.dead:
		return errKilled
	case <-ctx.Done():
		time.Sleep(late)
		return ctx.Err()
	}
}
