package rig

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var buildOnce sync.Once

// binary builds vrb from this repository, and returns its path.
func binary(t testing.TB) string {
	t.Helper()
	repository := filepath.Join(Dir(t), "..", "..")
	buildOnce.Do(func() {
		path := filepath.Join(repository, "bin", "vrb")
		_ = os.Remove(path) // or, after a failed build, later tests would run an old one
		succeed(t, exec.Command("make", "-C", repository, "build"))
	})
	return filepath.Join(repository, "bin", "vrb")
}

// Workspace is a directory with a configuration and a state of its own.
type Workspace struct {
	t           testing.TB
	binary, dir string
	env         []string
}

// NewWorkspace copies the main.vrb.hcl of configDir. Each of variables is
// "name=value"; the variable project is set to the pipeline's.
func NewWorkspace(t testing.TB, configDir string, variables ...string) Workspace {
	t.Helper()
	w := Workspace{t: t, binary: binary(t), dir: t.TempDir()}
	w.env = append(os.Environ(), "VRB_STATE=vrb.db", "VRB_VAR_project="+project)
	config, err := os.ReadFile(filepath.Join(configDir, "main.vrb.hcl"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(w.dir, "main.vrb.hcl"), config, 0o600))
	return w.With(variables...)
}

// Command is a vrb command, not yet started, that gets SIGKILL when ctx ends.
func (w Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// With is the same workspace under further variables, each "name=value".
func (w Workspace) With(variables ...string) Workspace {
	w.env = slices.Clone(w.env)
	for _, variable := range variables {
		w.env = append(w.env, "VRB_VAR_"+variable)
	}
	return w
}

// Run runs a vrb command that must succeed, and returns its standard output.
func (w Workspace) Run(args ...string) string {
	w.t.Helper()
	return succeed(w.t, w.Command(context.Background(), args...))
}

// Plan is what the tests read of a plan.
type Plan struct {
	Before, After Limits
	Warnings      []string
}

// Plan runs a vrb command that prints a plan as JSON.
func (w Workspace) Plan(args ...string) Plan {
	w.t.Helper()
	type values struct {
		CPU int `json:"cpu_millicores"`
	}
	var document struct {
		Changes []struct {
			Worker string
			Change struct{ Before, After values }
		} `json:"resource_changes"`
		Warnings []string
	}
	check(w.t, json.Unmarshal([]byte(w.Run(args...)), &document))
	plan := Plan{Before: Limits{}, After: Limits{}, Warnings: document.Warnings}
	for _, c := range document.Changes {
		plan.Before[c.Worker], plan.After[c.Worker] = c.Change.Before.CPU, c.Change.After.CPU
	}
	return plan
}

// ExpectNoChanges ends the test if a plan has any.
func (w Workspace) ExpectNoChanges(flags ...string) {
	w.t.Helper()
	w.Run(append([]string{"plan", "-detailed-exitcode"}, flags...)...)
}

// Watch runs `vrb watch` until stop, which interrupts it and expects a clean exit.
func (w Workspace) Watch() (stop func()) {
	w.t.Helper()
	var log strings.Builder
	cmd := w.Command(context.Background(), "watch")
	cmd.Stdout, cmd.Stderr = &log, &log
	check(w.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // if it has exited, Wait says how
		if err := cmd.Wait(); err != nil {
			w.t.Errorf("vrb watch: %v", err)
		}
		w.t.Logf("vrb watch printed:\n%s", &log)
	})
	w.t.Cleanup(stop)
	return stop
}

// KeepObservations exports them as the test ends, passed or failed. They
// outlive it under `go test -artifacts`.
func (w Workspace) KeepObservations() {
	path := filepath.Join(w.t.ArtifactDir(), "observations.csv")
	w.t.Cleanup(func() { check(w.t, os.WriteFile(path, []byte(w.Run("observations", "export")), 0o600)) })
}
