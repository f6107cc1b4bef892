package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/contest"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

const (
	watchedRate = 1000 // records a second, in each pipeline
	mostShare   = 0.01 // of a core
	mostMemory  = 50e6 // bytes
	// starting is enough for the first pass.
	starting = 5 * time.Second
)

// workspace is a directory in which the vrb command sizes all ten containers of two pipelines.
type workspace struct{ vrb, dir string }

// expense is what one run of watch took.
type expense struct {
	share, engineShare float64 // of a core
	memory             uint64
	startAndStop       time.Duration // of CPU
}

func costOfWatch(ctx context.Context, o options) (_ page.Section, err error) {
	w := workspace{vrb: o.vrb}
	if w.dir, err = os.MkdirTemp("", "vrb-bench-"); err != nil {
		return page.Section{}, err
	}
	defer os.RemoveAll(w.dir)
	pipelines := []pipeline{newPipeline(0), newPipeline(1)}
	for _, p := range pipelines {
		defer p.remove(ctx)
		if err := p.start(ctx); err != nil {
			return page.Section{}, err
		}
		if err := p.setRate(ctx, watchedRate); err != nil {
			return page.Section{}, err
		}
	}
	program.Progress("the engine with no vrb")
	idle, err := engineShare(func() error { return contest.WallClock{}.Sleep(ctx, 10*time.Second) })
	if err != nil {
		return page.Section{}, err
	}
	if err := w.prepare(ctx, pipelines); err != nil {
		return page.Section{}, err
	}
	program.Progress("vrb watch for %s", o.watchFor)
	took, err := w.watch(ctx, o.watchFor)
	return took.section(idle, o.watchFor), err
}

func (e expense) section(idle float64, length time.Duration) page.Section {
	percent := func(share float64) string { return fmt.Sprintf("%.2f%% of a core", 100*share) }
	return page.Section{
		Caption: fmt.Sprintf("One run of %.0f s, from %.0f s after its start.", length.Seconds(), starting.Seconds()),
		Table: page.Table{
			{"Measure", "Figure", "Target", "Result"},
			{"CPU of `vrb watch`", percent(e.share), fmt.Sprintf("%g%%", 100*mostShare), page.Result(e.share <= mostShare)},
			{"CPU to start and to stop, once", fmt.Sprintf("%.2f s", e.startAndStop.Seconds()), "–", "–"},
			{"Its peak resident memory", fmt.Sprintf("%.1f MB", float64(e.memory)/1e6), fmt.Sprintf("%g MB", mostMemory/1e6), page.Result(e.memory <= mostMemory)},
			{"CPU of the Docker engine meanwhile", percent(e.engineShare), "–", "–"},
			{"CPU of the Docker engine with no vrb", percent(idle), "–", "–"},
		},
	}
}

func (w workspace) statePath() string { return filepath.Join(w.dir, "vrb.db") }

func (w workspace) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, w.vrb, append([]string{"-chdir", w.dir, "-state", w.statePath()}, args...)...)
}

// prepare leaves a week in the state and its plan applied, as if watch had been running.
func (w workspace) prepare(ctx context.Context, pipelines []pipeline) error {
	if err := writeConfiguration(w.dir, pipelines); err != nil {
		return err
	}
	if _, err := output(w.command(ctx, "observe", "-var", "interval=2s", "-for", "20s")); err != nil {
		return err
	}
	if err := w.repeatForAWeek(ctx); err != nil {
		return err
	}
	_, err := output(w.command(ctx, "apply", "-auto-approve"))
	return err
}

// repeatForAWeek fills each minute before the observations with a copy of one.
func (w workspace) repeatForAWeek(ctx context.Context) error {
	config, err := lang.LoadDir(w.dir, lang.Inputs{})
	if err != nil {
		return err
	}
	store, err := state.Open(ctx, w.statePath())
	if err != nil {
		return err
	}
	defer store.Close()
	const minutes = 7 * 24 * 60
	var week []record.Observation
	for _, topology := range config.Topologies {
		histories, err := store.Histories(ctx, record.Depth{Intervals: minutes}, topology.Name)
		seen := histories[topology.Name].Recent
		if err != nil || len(seen) == 0 {
			return errors.Join(err, fmt.Errorf("%s was not observed", topology.Name))
		}
		for i := range minutes {
			copied := seen[i%len(seen)]
			copied.End, copied.Window = seen[0].Start().Add(-time.Duration(i)*time.Minute), time.Minute
			week = append(week, copied)
		}
	}
	slices.Reverse(week)
	return store.Record(ctx, week...)
}

func (w workspace) watch(ctx context.Context, length time.Duration) (took expense, err error) {
	var printed bytes.Buffer
	watch := w.command(ctx, "watch")
	watch.Stdout, watch.Stderr = &printed, &printed
	if err := watch.Start(); err != nil {
		return took, err
	}
	var running time.Duration
	if err = (contest.WallClock{}).Sleep(ctx, starting); err == nil {
		running, err = cpuDuring(watch.Process.Pid, func() (err error) {
			took.engineShare, err = engineShare(func() error { return contest.WallClock{}.Sleep(ctx, length) })
			return err
		})
	}
	var unread error
	took.memory, unread = peakMemory(watch.Process.Pid)
	if err := errors.Join(err, unread, w.checkHealth(ctx), watch.Process.Signal(os.Interrupt), watch.Wait()); err != nil {
		return took, fmt.Errorf("%w\n%s", err, &printed)
	}
	program.Progress("vrb watch printed:\n%s", &printed)
	took.share, took.startAndStop = float64(running)/float64(length), watch.ProcessState.UserTime()+watch.ProcessState.SystemTime()-running
	return took, nil
}

// checkHealth keeps a watch that sees nothing from passing for a cheap one.
func (w workspace) checkHealth(ctx context.Context) error {
	printed, err := output(w.command(ctx, "status", "-json"))
	if err != nil {
		return err
	}
	var status struct {
		Guard    engine.GuardStatus
		Problems []engine.Problem
	}
	if err := json.Unmarshal([]byte(printed), &status); err != nil {
		return err
	}
	if !status.Guard.On || len(status.Guard.Skips) > 0 || len(status.Problems) > 0 {
		return fmt.Errorf("watch was not fully at work: %+v", status)
	}
	return nil
}
