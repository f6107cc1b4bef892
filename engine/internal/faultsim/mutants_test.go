//go:build soak

package faultsim

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// mutant is the engine with one protection taken out.
type mutant struct {
	name     string
	file     string // in the engine's folder
	old, new string
	symptom  string // of the failure that it must cause
	year     bool   // it is for TestAYear to catch
}

func broken(i invariant) string { return "broken: " + string(i) }

var mutants = []mutant{
	{
		name: "the guard ignores max_cpu", symptom: broken(withinBounds), file: "guard.go",
		old: "{worker.MaxCPU, node.CPU,", new: "{node.CPU,",
	},
	{
		name: "the guard ignores min_cpu", symptom: broken(withinBounds), file: "guard.go",
		old: "return max(raised, worker.MinCPU)", new: "return raised",
	},
	{
		name: "the guard ignores its node", symptom: broken(withinCapacity), file: "guard.go",
		old: "ceiling := limit + spare", new: "ceiling := 2 * limit",
	},
	{
		name: "a raise follows a failed cut", symptom: broken(withinCapacity), file: "room.go",
		old: "!t.cuts() && !r.lenient", new: "false",
	},
	{
		name: "a cut follows a failed record", symptom: broken(noBlindCut), file: "watch.go",
		old: "Observations: observations}, err == nil)", new: "Observations: observations}, true)",
	},
	{
		name: "a cut rests on an earlier interval", symptom: broken(noBlindCut), file: "blind.go",
		old: "if w.blind[t.Worker.Topology] &&", new: "if false &&",
	},
	{
		name: "a failed move leaves the worker stopped", symptom: broken(onePlace), file: "move.go",
		old: "m.insist(ctx, stepResume)", new: "ctx.Err()",
	},
	{
		name: "a step that must wait is forgotten", symptom: broken(onePlace), file: "move.go",
		old: "return m.postpone(ctx, kind, oneLine(err))", new: "return nil",
	},
	{
		name: "a limit is set though its step was not written", symptom: broken(journalled), file: "change.go",
		old: "\tif err != nil {\n\t\treturn writing(err)\n\t}\n\tr.touched", new: "\t_ = err\n\tr.touched",
	},
	{
		name: "observations from the future count", symptom: broken(converges), file: "present.go",
		old: "n > 0 && history.Recent[n-1].End.After(end)", new: "n < 0",
	},
	{
		name: "a moved copy inherits no limit to restore", symptom: broken(restores), file: "ledger.go",
		old: "instance.Limit = first.Limit", new: "_ = first",
	},
	{
		name: "the state is never pruned", symptom: "the state file grows", year: true, file: "expiry.go",
		old: "w.store.Prune(ctx, w.config, now)", new: "nil",
	},
	{
		name: "each pass is kept", symptom: "the heap grows", year: true, file: "pass.go",
		old: "\tnotify(w.OnPass, pass)\n}", new: "\tnotify(w.OnPass, pass)\n\tkept = append(kept, pass)\n}\n\nvar kept []Pass",
	},
}

func TestEachMutantIsCaught(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			arguments := []string{"-test.v", "-test.run=Seeds", "-seeds=2000"}
			if m.year {
				arguments = []string{"-test.v", "-test.run=Year", "-days=26"}
			}
			ctx, stop := context.WithCancel(t.Context())
			run := exec.CommandContext(ctx, m.build(t), arguments...)
			output := bufio.NewScanner(must(run.StdoutPipe()))
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { stop(); _ = run.Wait() }() // it has failed, or been stopped
			for output.Scan() {
				if strings.Contains(output.Text(), m.symptom) {
					t.Log(strings.TrimSpace(output.Text()))
					return
				}
			}
			t.Errorf("it survives: no failure says %q", m.symptom)
		})
	}
}

// build compiles these tests over the mutant, and leaves the source as it is.
func (m mutant) build(t *testing.T) (binary string) {
	path, dir := must(filepath.Abs(filepath.Join("..", "..", m.file))), t.TempDir()
	source := string(must(os.ReadFile(path)))
	if n := strings.Count(source, m.old); n != 1 {
		t.Fatalf("it no longer applies: %s has %q %d times", m.file, m.old, n)
	}
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	mutated := write(m.file, []byte(strings.Replace(source, m.old, m.new, 1)))
	overlay := write("overlay.json", must(json.Marshal(struct{ Replace map[string]string }{map[string]string{path: mutated}})))
	binary = filepath.Join(dir, "mutant.test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-tags=soak", "-vet=off", "-overlay", overlay, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}
