package contest

import (
	"context"
	"time"
)

// WallClock is real time.
type WallClock struct{}

// Now implements [providers.Clock].
func (WallClock) Now() time.Time { return time.Now() }

// Sleep implements [providers.Clock].
func (WallClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// Await tries for a minute, and returns the last failure.
func Await(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(time.Minute); ; {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		if err := (WallClock{}).Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}
