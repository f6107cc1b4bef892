package chain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

// Never is the latency of a batch that did not come out.
const Never = time.Duration(math.MaxInt64)

// Batch is the fate of one batch.
type Batch struct {
	Due     time.Duration // since the start
	Latency time.Duration // since it was due, not since it was sent
}

// Load is what a chain is offered.
type Load struct {
	Start time.Time
	Due   []time.Duration // in order
	Until time.Duration   // when to stop waiting for batches
	Meter *Meter          // may be nil
}

// Play offers each batch when it is due, however far behind the workers are.
// It returns when all have come out, or at load.Until. A chain plays once.
func (c *Chain) Play(ctx context.Context, load Load) ([]Batch, error) {
	batches := make([]Batch, len(load.Due))
	for i, due := range load.Due {
		batches[i] = Batch{due, Never}
	}
	if err := c.stopAt(load.Start.Add(load.Until)); err != nil {
		return nil, err
	}
	both, playing := errgroup.WithContext(ctx)
	context.AfterFunc(playing, func() { _ = c.stopAt(time.Now()) }) // the chain may be closed by then
	both.Go(func() error { return c.offer(playing, load) })
	both.Go(func() error { return c.collect(load, batches) })
	if err := both.Wait(); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, err
	}
	return batches, ctx.Err()
}

func (c *Chain) stopAt(deadline time.Time) error {
	return errors.Join(c.head.SetDeadline(deadline), c.tail.SetDeadline(deadline))
}

func (c *Chain) offer(ctx context.Context, load Load) error {
	for _, due := range load.Due {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(load.Start.Add(due))):
		}
		if err := send(c.head, due); err != nil {
			return err
		}
		load.Meter.offer()
	}
	return nil
}

func (c *Chain) collect(load Load, batches []Batch) error {
	for i := range batches {
		due, err := receive(c.tail)
		if err != nil {
			return fmt.Errorf("read from the last worker: %w", err)
		}
		batches[i].Latency = time.Since(load.Start) - due
		load.Meter.observe(batches[i].Latency)
	}
	return nil
}
