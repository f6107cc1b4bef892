package providers

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestADeadlineMovesOnWithProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := WithProgressDeadline(t.Context(), 30*time.Second)
		defer cancel()
		archive := ProgressReader(ctx, strings.NewReader(strings.Repeat("x", 100)))
		for range 100 {
			time.Sleep(20 * time.Second)
			if _, err := archive.Read(make([]byte, 1)); err != nil || ctx.Err() != nil {
				t.Fatalf("a slow copy ended with %v, %v", err, ctx.Err())
			}
		}
		Progress(ctx, time.Minute)
		began := time.Now()
		<-ctx.Done()
		if waited := time.Since(began); waited != 90*time.Second || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("it ended after %s with %v", waited, context.Cause(ctx))
		}
	})
}
