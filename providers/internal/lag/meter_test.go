package lag

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

var errRefused = errors.New("refused")

type fakeSource struct {
	began         time.Time
	fails, hangs  atomic.Bool
	reads, closes atomic.Int64
}

func (f *fakeSource) Read(ctx context.Context) (Reading, error) {
	f.reads.Add(1)
	if f.hangs.Load() {
		<-ctx.Done()
		return Reading{}, ctx.Err()
	}
	if f.fails.Load() {
		return Reading{}, errRefused
	}
	s := time.Since(f.began).Seconds()
	return Single(steady(0)(s), steady(0.3)(s), nil), nil
}

func (f *fakeSource) Close() { f.closes.Add(1) }

func TestAMeterOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &fakeSource{began: time.Now()}
		m := NewMeter("broker", source, polled)
		minute := func() (record.Traffic, error) {
			time.Sleep(time.Minute)
			return m.Measure(t.Context())
		}
		if got, err := m.Measure(t.Context()); err != nil || got.Rate.Known {
			t.Errorf("at first: %+v, %v", got, err)
		}
		source.fails.Store(true)
		if got, err := minute(); !errors.Is(err, errRefused) || got != (record.Traffic{}) || source.reads.Load() > 20 {
			t.Errorf("while it fails: %+v, %v, after %d reads", got, err, source.reads.Load())
		}
		source.fails.Store(false)
		_, _ = minute()
		if got, err := minute(); err != nil || math.Abs(float64(got.Latency.Value)-300) > 15 {
			t.Errorf("once it is back: %+v, %v", got, err)
		}
		source.hangs.Store(true)
		if got, err := minute(); !errors.Is(err, context.DeadlineExceeded) || got.Latency.Known {
			t.Errorf("while it hangs: %+v, %v", got, err)
		}
		m.Close()
		if _, err := minute(); !errors.Is(err, errClosed) || source.closes.Load() != 1 {
			t.Errorf("after Close: %v, and the source was closed %d times", err, source.closes.Load())
		}
	})
}

func TestAMeterThatIsClosedFirstNeverReads(t *testing.T) {
	source := &fakeSource{}
	m := NewMeter("", source, polled)
	m.Close()
	if _, err := m.Measure(t.Context()); !errors.Is(err, errClosed) || source.reads.Load() != 0 || source.closes.Load() != 1 {
		t.Errorf("got %v after %d reads and %d closes", err, source.reads.Load(), source.closes.Load())
	}
}
