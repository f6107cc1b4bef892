//go:build real && linux

package faulttest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// workspace is a directory with a configuration and a state.
type workspace struct {
	*testing.T
	dir     string
	state   string
	metrics string              // the URL of a topology that is idle
	user    *syscall.Credential // nil for root
}

func newWorkspace(t *testing.T) *workspace {
	dir, err := os.MkdirTemp(scratch, "") //nolint:usetesting // another user could not enter t.TempDir
	must(t, err)
	must(t, os.Chmod(dir, 0o755))
	idle := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "events_total 7\nlatency_seconds 0.01\n")
	}))
	t.Cleanup(idle.Close)
	return &workspace{T: t, dir: dir, state: filepath.Join(dir, "vrb.db"), metrics: idle.URL}
}

// write replaces a file at once, so that a watch never reads half of it.
func (w *workspace) write(name, text string) {
	path := filepath.Join(w.dir, name)
	if err := errors.Join(os.WriteFile(path+".new", []byte(text), 0o644), os.Rename(path+".new", path)); err != nil {
		w.Error(err) // any goroutine may call it
	}
}

// configure writes a configuration with the node edge, and a topology around the workers' blocks.
func (w *workspace) configure(workers string) {
	w.write("main.vrb.hcl", fmt.Sprintf(`
quotas { interval = "1s" }
node "edge" {
  runtime "docker" { host = %q }
}
topology "etl" {
  slo { latency = "200ms" }
  metrics {
    scrape    = [%q]
    events    = "events_total"
    latency   = "latency_seconds"
    statistic = 95
  }
  %s
}`, edge.host(), w.metrics, workers))
}

func pinned(pins limits) (blocks string) {
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		blocks += fmt.Sprintf("worker %q { cpu = \"%dm\" }\n", name, pins[name])
	}
	return blocks
}

func (w *workspace) read(path string) []byte {
	w.Helper()
	data, err := os.ReadFile(path)
	must(w.T, err)
	return data
}

// process is a vrb that has been started.
type process struct {
	*exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

// transcript can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (w *workspace) start(line string) *process {
	w.Helper()
	p := &process{Cmd: exec.CommandContext(w.Context(), *program, strings.Fields(line)...), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = w.dir, &p.stdout, &p.stderr
	p.Env = []string{"VRB_STATE=" + w.state, "DOCKER_HOST=unix://" + filepath.Join(w.dir, "none.sock")}
	p.SysProcAttr = &syscall.SysProcAttr{Credential: w.user}
	must(w.T, p.Start())
	go func() {
		_ = p.Wait() // its state says how it ended
		close(p.ended)
	}()
	w.Cleanup(func() { <-p.ended })
	return p
}

func (p *process) String() string {
	return fmt.Sprintf("vrb %s\n%s%s", strings.Join(p.Args[1:], " "), &p.stdout, &p.stderr)
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// exitCode waits for the end. It is -1 after a kill.
func (p *process) exitCode() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// run wants a command to succeed.
func (w *workspace) run(line string) *process {
	w.Helper()
	p := w.start(line)
	if code := p.exitCode(); code != 0 {
		w.Fatalf("exit code %d from %s", code, p)
	}
	return p
}

// refuses wants a command to fail, and to name the cause.
func (w *workspace) refuses(line, cause string) {
	w.Helper()
	p := w.start(line)
	if code := p.exitCode(); code != 1 || !says(p.stderr.String(), cause) {
		w.Errorf("want exit code 1 and %q, got %d from %s", cause, code, p)
	}
}

// watcher is a watch that serves its health.
type watcher struct {
	*process
	t       *testing.T
	address string
}

func (w *workspace) watch() watcher {
	w.Helper()
	watch, serving := watcher{process: w.start("watch -json -listen 127.0.0.1:0"), t: w.T}, regexp.MustCompile(`address: (\S+)\)`)
	w.Cleanup(func() {
		if w.Failed() {
			w.Log(&watch.stderr)
		}
	})
	await(w.T, "watch listens", func() bool { return serving.MatchString(watch.stderr.String()) })
	watch.address = serving.FindStringSubmatch(watch.stderr.String())[1]
	return watch
}

func (w watcher) health() (status int, reason string) {
	w.t.Helper()
	response, err := http.Get("http://" + w.address + "/healthz")
	must(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(w.t, err)
	return response.StatusCode, string(body)
}

func (w watcher) awaitHealth(status int, reason string) {
	w.t.Helper()
	await(w.t, fmt.Sprint("/healthz answers ", status, " and ", reason), func() bool {
		got, body := w.health()
		return got == status && says(body, reason)
	})
}

func (w watcher) awaitPasses(n int) {
	w.t.Helper()
	passes := func() int { return strings.Count(w.stdout.String(), `"type":"pass"`) }
	due := passes() + n
	await(w.t, "watch has made more passes", func() bool { return passes() >= due })
}

func (w watcher) stop() {
	w.t.Helper()
	must(w.t, w.Process.Signal(syscall.SIGTERM))
	if code := w.exitCode(); code != 0 {
		w.t.Fatal("watch ended with exit code", code)
	}
}

// observations is a CSV of the minutes from one number of minutes ago to another.
func observations(topology string, from, to, usage int, workers ...string) string {
	var csv strings.Builder
	csv.WriteString("time,topology,worker,cpu_limit_m,cpu_usage_m,throttled_ratio,rate_per_s,latency_ms\n")
	for ago := from; ago > to; ago-- {
		for _, worker := range workers {
			fmt.Fprintf(&csv, "%s,%s,%s,1000,%d,0,%d,41\n", began.Add(time.Duration(-ago)*time.Minute).Format(time.RFC3339), topology, worker, usage, 4*usage+ago%9)
		}
	}
	return csv.String()
}

var began = time.Now().UTC()
