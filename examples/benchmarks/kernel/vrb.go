package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

// algorithm is how the vrb command chooses limits.
type algorithm string

const (
	byDefault algorithm = "bo"
	published algorithm = "vrebalance"
)

//go:embed main.vrb.hcl.tmpl
var configuration string

func (b *bed) configure(a algorithm) error {
	var text bytes.Buffer
	err := template.Must(template.New("").Parse(configuration)).Execute(&text, map[string]any{
		"Topologies": b.topologies, "Interval": b.interval, "SLO": b.slo,
		"Latency": chain.LatencySeries, "Events": chain.OfferedSeries,
		"Published": a == published,
		"Levels":    []float64{1.5 * b.rate, 2.5 * b.rate}, // a model for each step of the load
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.dir, "main.vrb.hcl"), text.Bytes(), 0o644)
}

func (b *bed) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, b.vrb, append([]string{"-chdir", b.dir, "-state", "vrb.db"}, args...)...)
}

// watch runs the real command until ctx is done.
func (b *bed) watch(ctx context.Context, a algorithm) error {
	if err := b.configure(a); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(b.dir, "watch.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	watch := b.command(ctx, "watch")
	watch.Stdout, watch.Stderr = log, log
	watch.Cancel, watch.WaitDelay = func() error { return watch.Process.Signal(os.Interrupt) }, 30*time.Second
	if err := watch.Start(); err != nil {
		return err
	}
	if err := b.controller.Add(watch.Process.Pid); err != nil {
		return errors.Join(err, watch.Process.Kill(), watch.Wait())
	}
	if err := watch.Wait(); errors.Is(err, context.Canceled) { // as Wait says of a clean exit on request
		return nil
	}
	printed, err := os.ReadFile(log.Name())
	return errors.Join(fmt.Errorf("vrb watch ended with %s:\n%s", watch.ProcessState, printed), err)
}

// baseChanges counts the journal's changes of limit in the time measured, for
// each worker that is judged. It is the one figure that comes from vrb, since
// the kernel cannot tell a base from a loan.
func (b *bed) baseChanges(ctx context.Context, start time.Time) ([]int, error) {
	printed, err := b.command(ctx, "history", "-json").Output()
	if err != nil {
		return nil, fmt.Errorf("vrb history: %w", err)
	}
	var applies journal
	if err := json.Unmarshal(printed, &applies); err != nil {
		return nil, fmt.Errorf("vrb history: %w", err)
	}
	var counts []int
	for _, w := range b.topologies[0].Workers {
		counts = append(counts, applies.resizes(w.Name, start.Add(b.warmUp), start.Add(b.end())))
	}
	return counts, nil
}

// journal is what vrb history prints.
type journal []struct {
	Started time.Time
	Changes []struct {
		Worker, Outcome string
		Before          int `json:"before_cpu_millicores"`
		After           int `json:"after_cpu_millicores"`
	}
}

func (j journal) resizes(worker string, from, to time.Time) (n int) {
	for _, apply := range j {
		if apply.Started.Before(from) || !apply.Started.Before(to) {
			continue
		}
		for _, c := range apply.Changes {
			if c.Worker == worker && c.Outcome == "done" && c.Before != c.After {
				n++
			}
		}
	}
	return n
}
