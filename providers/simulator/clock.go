package simulator

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/vrebalance/vrb/providers"
)

// stride is the most that is simulated between two looks at a context.
const stride = 10 * time.Second

// epoch is when every timeline begins.
var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

var (
	_ providers.Clock     = (*World)(nil)
	_ providers.Metronome = (*World)(nil)
)

// Now is the simulated time.
func (w *World) Now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now()
}

func (w *World) now() time.Time { return epoch.Add(w.Elapsed) }

// Sleep simulates until d from now, and waits for nothing. Sleeps that overlap
// share the time that passes.
func (w *World) Sleep(ctx context.Context, d time.Duration) error {
	end := w.Now().Sub(epoch) + d
	for ctx.Err() == nil {
		if w.stepTowards(end) {
			return nil
		}
	}
	return ctx.Err()
}

// stepTowards moves time on, and holds it still for the calls that are then due.
func (w *World) stepTowards(end time.Duration) (arrived bool) {
	w.passing.Lock()
	defer w.passing.Unlock()
	now, beats := w.strideTowards(end)
	for _, b := range beats {
		b.strike(now)
	}
	return now >= end
}

func (w *World) strideTowards(end time.Duration) (now time.Duration, beats []*beat) {
	w.mu.Lock()
	defer w.mu.Unlock()
	end = min(end, w.Elapsed+stride)
	for _, b := range w.beats {
		end = min(end, b.dueFrom(w.Elapsed))
	}
	w.Elapsed = max(w.Elapsed, end)
	w.Machine.RunUntil(w.Elapsed)
	return w.Elapsed, w.beats
}

// Every has Sleep call do at each multiple of a period from now. Calls that are
// due together are made in the order in which they were asked for. Stopping waits
// for a call under way, so do must not stop itself.
func (w *World) Every(period time.Duration, do func()) (stop func()) {
	if period <= 0 {
		panic("simulator: a period must be positive")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	b := &beat{period: period, due: w.Elapsed + period, do: do}
	w.beats = append(w.beats, b)
	return func() {
		b.silence()
		w.mu.Lock()
		defer w.mu.Unlock()
		// A sleeper may be going through the old slice.
		w.beats = slices.DeleteFunc(slices.Clone(w.beats), func(other *beat) bool { return other == b })
	}
}

// beat is a call that repeats. Only the sleeper that moves time on touches due.
type beat struct {
	period, due time.Duration

	calling sync.Mutex
	do      func() // nil once stopped
}

// dueFrom drops the calls in any time that another process has simulated.
func (b *beat) dueFrom(now time.Duration) time.Duration {
	if b.due <= now {
		b.due = now - (now-b.due)%b.period + b.period
	}
	return b.due
}

func (b *beat) strike(now time.Duration) {
	if now < b.due {
		return
	}
	b.due += b.period
	b.calling.Lock()
	defer b.calling.Unlock()
	if b.do != nil {
		b.do()
	}
}

func (b *beat) silence() {
	b.calling.Lock()
	defer b.calling.Unlock()
	b.do = nil
}
