package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
)

// harnessWeight keeps the load and the judge from waiting behind a flood. Much
// more would draw the whole run's weight to the core that the harness is on.
const harnessWeight = 3 * cgroup.DefaultWeight

// harness is what the trials of one run share.
type harness struct {
	top     *cgroup.Group
	dir     string
	vrb     string
	verbose bool
}

// measure runs the timetable in cgroups of its own, and says on what machine.
func measure(ctx context.Context, o options, table timetable) (all results, setting string, err error) {
	h := harness{vrb: o.vrb, verbose: o.verbose}
	if h.top, err = cgroup.New(); err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, h.top.Remove()) }()
	if h.dir, err = runDirectory(o.keep); err != nil {
		return nil, "", err
	}
	if o.keep == "" {
		defer os.RemoveAll(h.dir)
	} else {
		program.Progress("keeping files in %s", h.dir)
	}

	own, err := h.top.Child("harness")
	if err != nil {
		return nil, "", err
	}
	if err := errors.Join(h.top.SetWeight(o.weight), own.SetWeight(harnessWeight)); err != nil {
		return nil, "", err
	}
	leave, err := own.Enter()
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, leave()) }()

	start := time.Now()
	all, err = h.follow(ctx, table, start)
	spent, uncounted := own.Counters()
	machine, unknown := program.Machine()
	setting = fmt.Sprintf("Cgroup v%d on %s. The harness used %.0fm.", h.top.Version(), machine, cgroup.Rate(spent.Used, time.Since(start)))
	return all, setting, errors.Join(err, uncounted, unknown)
}

func runDirectory(under string) (string, error) {
	if under != "" {
		if err := os.MkdirAll(under, 0o755); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(under, "vrb-bench-")
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// follow goes on after a trial fails, so that one failure does not lose the rest.
func (h harness) follow(ctx context.Context, table timetable, start time.Time) (results, error) {
	all, failures := make(results, len(table)), make([]error, len(table))
	var running sync.WaitGroup
	for i, b := range table {
		running.Go(func() {
			if sleepUntil(ctx, start.Add(b.at-setUp)) != nil {
				return
			}
			var err error
			if all[i], err = h.run(ctx, b.trial, start.Add(b.at)); err != nil && ctx.Err() == nil {
				program.Progress("%s failed: %v", b, err)
				failures[i] = fmt.Errorf("%s failed", b)
			}
		})
	}
	running.Wait()
	return slices.DeleteFunc(all, func(r *result) bool { return r == nil }), errors.Join(append(failures, ctx.Err())...)
}

func (h harness) run(ctx context.Context, t trial, start time.Time) (_ *result, err error) {
	b, err := h.newBed(t)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	r, err := b.play(ctx, start)
	if err != nil {
		return nil, err
	}
	s, trace := r.score(), r.trace().Text()
	program.Progress("%s: %s late, %.0fm used, %s charged", t, percent(s.lateShare()), s.used, s.charge(t.peer))
	if h.verbose {
		fmt.Println(trace)
	}
	return r, os.WriteFile(filepath.Join(b.dir, "trace.txt"), []byte(trace), 0o644)
}

func sleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(t)):
	}
	return ctx.Err()
}
