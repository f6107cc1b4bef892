package main

import (
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

// bed is a trial's processes, cgroups and directory.
type bed struct {
	trial
	dir, vrb string
	// node holds the workers as siblings, so that no weight reaches into another trial.
	node       *cgroup.Group
	controller *cgroup.Group // holds vrb, with an ordinary weight
	topologies []*topology   // the one that is judged, and then any flood
}

// topology is a running chain. What is exported goes into vrb's configuration.
type topology struct {
	*chain.Chain
	Name     string
	Priority int
	Metrics  *httptest.Server
	load     chain.Load
	batches  []chain.Batch // once played
}

func (h harness) newBed(t trial) (_ *bed, err error) {
	b := &bed{trial: t, dir: filepath.Join(h.dir, t.String()), vrb: h.vrb}
	if err := os.Mkdir(b.dir, 0o755); err != nil {
		return nil, err
	}
	if b.node, err = h.top.Child(t.String()); err != nil {
		return nil, err
	}
	if b.controller, err = h.top.Child(t.String() + "-controller"); err != nil {
		return nil, err
	}
	err = b.add("main", t.stages(), t.load(), t.end()+t.grace())
	if err == nil && t.scenario.crowded {
		b.topologies[0].Priority = 1
		stages, rate := t.flood()
		err = b.add("flood", stages, rate, t.end())
	}
	if err = errors.Join(err, t.peer.prepare(b)); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bed) add(name string, stages []chain.Stage, rate chain.Rate, until time.Duration) error {
	c, err := chain.Start(b.node, stages)
	if err != nil {
		return err
	}
	load := chain.Load{Due: chain.Arrivals(rate, b.end(), b.seed), Until: until, Meter: chain.NewMeter(b.batch, b.slo)}
	b.topologies = append(b.topologies, &topology{Chain: c, Name: name, Metrics: httptest.NewServer(load.Meter), load: load})
	return nil
}

func (b *bed) close() (err error) {
	for _, t := range b.topologies {
		t.Metrics.Close()
		err = errors.Join(err, t.Close())
	}
	return errors.Join(err, b.node.Remove(), b.controller.Remove())
}

// play starts the load, the peer and the judge together, and stops the peer last.
func (b *bed) play(ctx context.Context, start time.Time) (_ *result, err error) {
	if err := sleepUntil(ctx, start); err != nil {
		return nil, err
	}
	start = time.Now() // a slow set-up must not become a backlog
	r := &result{trial: b.trial}
	all, playing := errgroup.WithContext(ctx)
	controlling, stop := context.WithCancel(playing)
	all.Go(func() error { return b.peer.control(controlling, b) })
	all.Go(func() error {
		defer stop()
		return b.judge(playing, start, r)
	})
	if err := all.Wait(); err != nil {
		return nil, err
	}
	if b.peer.command != "" {
		r.changes, err = b.baseChanges(ctx, start)
	}
	return r, err
}

func (b *bed) judge(ctx context.Context, start time.Time, r *result) error {
	judged := b.topologies[0]
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		r.seconds, err = followCPU(ctx, judged.groups(), start, b.end())
		return err
	})
	both.Go(func() error {
		return b.eachTopology(ctx, func(ctx context.Context, t *topology) (err error) {
			t.load.Start = start
			t.batches, err = t.Play(ctx, t.load)
			return err
		})
	})
	err := both.Wait()
	r.batches = judged.batches
	if b.scenario.crowded {
		r.flooded = b.topologies[1].batches
	}
	return err
}

func (b *bed) eachTopology(ctx context.Context, do func(context.Context, *topology) error) error {
	all, ctx := errgroup.WithContext(ctx)
	for _, t := range b.topologies {
		all.Go(func() error { return do(ctx, t) })
	}
	return all.Wait()
}

func (t *topology) groups() (groups []*cgroup.Group) {
	for _, w := range t.Workers {
		groups = append(groups, w.Group)
	}
	return groups
}
