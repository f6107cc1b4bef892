package providers

import (
	"context"
	"fmt"
	"io"
	"time"
)

// A step of a move may rightly take an hour, yet must not keep a worker down
// for long when its engine hangs. So its deadline moves on with its progress.

type deadlineKey struct{}

type movingDeadline struct {
	timer    *time.Timer
	patience time.Duration
}

// WithProgressDeadline gives a context that ends once no [Progress] has been reported for as long as patience.
func WithProgressDeadline(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(patience, func() { cancel(fmt.Errorf("it made no progress for %s: %w", patience, context.DeadlineExceeded)) })
	return context.WithValue(ctx, deadlineKey{}, movingDeadline{timer, patience}), func() {
		timer.Stop()
		cancel(nil)
	}
}

// Progress says that a call is getting on, and that it expects a silence before it does so again.
func Progress(ctx context.Context, silence time.Duration) {
	if d, set := ctx.Value(deadlineKey{}).(movingDeadline); set {
		d.timer.Reset(d.patience + silence)
	}
}

// ProgressReader reports each read as [Progress].
func ProgressReader(ctx context.Context, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		defer Progress(ctx, 0)
		return r.Read(p)
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
