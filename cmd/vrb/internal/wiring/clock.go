package wiring

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/vrebalance/vrb/providers"
)

type clock interface {
	providers.Clock
	providers.Metronome
}

// Now implements [providers.Clock].
func (p *Providers) Now() time.Time { return p.clock.Now() }

// Sleep implements [providers.Clock].
func (p *Providers) Sleep(ctx context.Context, d time.Duration) error { return p.clock.Sleep(ctx, d) }

// Every implements [providers.Metronome]. On real time the calls come from a
// goroutine, asleep or not. Stopping waits for a call under way, so do must not stop itself.
func (p *Providers) Every(period time.Duration, do func()) (stop func()) {
	return p.clock.Every(period, do)
}

type wallClock struct{}

func (wallClock) Now() time.Time { return time.Now() }

func (wallClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (wallClock) Every(period time.Duration, do func()) (stop func()) {
	each, stopTicks := ticks(period)
	var calls sync.WaitGroup
	calls.Go(func() {
		for range each {
			do()
		}
	})
	return sync.OnceFunc(func() {
		stopTicks()
		calls.Wait()
	})
}

// tickerTicks end once stop is called.
func tickerTicks(period time.Duration) (_ iter.Seq[struct{}], stop func()) {
	ticker, stopped := time.NewTicker(period), make(chan struct{})
	return func(yield func(struct{}) bool) {
		for {
			select {
			case <-ticker.C:
				if !yield(struct{}{}) {
					return
				}
			case <-stopped:
				return
			}
		}
	}, func() { close(stopped) }
}

// pacedClock runs a simulated clock at about speed times real time.
type pacedClock struct {
	clock
	speed float64
}

func (c pacedClock) Sleep(ctx context.Context, d time.Duration) error {
	if err := (wallClock{}).Sleep(ctx, time.Duration(float64(d)/c.speed)); err != nil {
		return err
	}
	return c.clock.Sleep(ctx, d)
}
