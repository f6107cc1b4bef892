package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/contest"
	rules "github.com/vrebalance/vrb/examples/benchmarks/internal/peer"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/cgroup"
	"github.com/vrebalance/vrb/providers/prometheus"
	"github.com/vrebalance/vrb/state"
)

// configure gives a new directory with what vrb init writes, unedited, and a
// second file for the pace of the run. Only bo keeps the guard, which the paper lacks.
func (b *bed) configure(ctx context.Context, name string, algorithm lang.QuotaAlgorithm) (dir string, err error) {
	if dir, err = os.MkdirTemp(b.files, name+"-"); err != nil {
		return "", err
	}
	if printed, err := exec.CommandContext(ctx, b.vrb, "-chdir", dir, "init", "-from-storm", "nimbus://127.0.0.1").CombinedOutput(); err != nil {
		return "", fmt.Errorf("vrb init: %w:\n%s", err, printed)
	}
	quotas := fmt.Appendf(nil, "quotas {\ninterval = %q\nalgorithm = %q\nguard = %t\non_stop = \"hold\"\n}\n", b.interval, algorithm, name == string(lang.BayesianOptimisation))
	return dir, os.WriteFile(filepath.Join(dir, "quotas.vrb.hcl"), quotas, 0o666)
}

// watch runs the real command.
func watch(algorithm lang.QuotaAlgorithm) controller {
	return func(ctx context.Context, b *bed, _ time.Duration) error {
		dir, err := b.configure(ctx, string(algorithm), algorithm)
		if err != nil {
			return err
		}
		log, err := os.Create(filepath.Join(dir, "watch.log"))
		if err != nil {
			return err
		}
		defer log.Close()
		watch := exec.CommandContext(ctx, b.vrb, "-chdir", dir, "-state", "vrb.db", "watch")
		watch.Stdout, watch.Stderr = log, log
		watch.Cancel, watch.WaitDelay = func() error { return watch.Process.Signal(os.Interrupt) }, 30*time.Second
		if err := watch.Run(); errors.Is(err, context.Canceled) { // as Run says of a clean exit on request
			return nil
		}
		return fmt.Errorf("vrb watch ended with %s; see %s", watch.ProcessState, log.Name())
	}
}

// follow runs one of the benchmarks' rules in the loop of vrb watch.
func follow(name string) controller {
	return func(ctx context.Context, b *bed, _ time.Duration) error {
		rule, err := rules.Named(name)
		if err != nil {
			return err
		}
		dir, err := b.configure(ctx, name, lang.BayesianOptimisation) // which the rule replaces
		if err != nil {
			return err
		}
		config, err := lang.LoadDir(dir, lang.Inputs{})
		if err != nil {
			return err
		}
		store, err := state.OpenMemory(ctx)
		if err != nil {
			return err
		}
		defer store.Close()
		e := engine.New(engine.Setup{
			Planner: rule[0].Planner(nil), Clock: contest.WallClock{}, Store: store,
			OpenRuntime: func(_ string, runtime lang.Runtime) (providers.Runtime, error) { return cgroup.New(runtime) },
			OpenMeter:   func(t lang.Topology) (providers.Meter, error) { return prometheus.NewScraper(t, time.Now) },
		})
		defer e.Close()
		idle := errors.New("no pass made a plan of an observation") // or that would be scored as a choice to hold
		err = e.Watch(ctx, config, engine.WatchOptions{OnPass: func(pass engine.Pass) {
			for _, problem := range pass.Problems {
				program.Progress("%s", problem)
			}
			if len(pass.Observations) > 0 && len(pass.Plan.Changes) > 0 {
				idle = nil
			}
		}})
		return errors.Join(err, idle)
	}
}
