package rig

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// A name of its own keeps the tests off containers that a user has running.
var project = fmt.Sprint("vrb-test-", os.Getpid())

// hasImage lists the engines on which this run has built the image.
var hasImage = map[Engine]bool{}

// Pipeline is the example's Compose project, running.
type Pipeline struct {
	t      testing.TB
	engine Engine
	dir    string
}

// Start builds the pipeline's image, and runs it under so many records a second.
func Start(t testing.TB, engine Engine, rate int) Pipeline {
	t.Helper()
	if _, err := scrape(loadURL, failuresSeries); err == nil {
		t.Fatalf("another pipeline answers at %s; stop it first", loadURL)
	}
	p := Pipeline{t: t, engine: engine, dir: Dir(t)}
	if !hasImage[engine] {
		succeed(t, engine.command("make", "-C", p.dir, "image"))
		hasImage[engine] = true
	}

	t.Cleanup(func() { succeed(t, p.compose("down", "--timeout", "0")) })
	up := p.compose("up", "--detach")
	up.Env = append(up.Env, fmt.Sprint("RATE=", rate))
	succeed(t, up)
	if err := awaitMetrics(); err != nil {
		t.Fatalf("%v\n%s", err, succeed(t, p.compose("logs")))
	}
	return p
}

func (p Pipeline) compose(args ...string) *exec.Cmd {
	cmd := p.engine.compose(append([]string{"--project-name", project}, args...)...)
	cmd.Dir = p.dir
	return cmd
}

// Deploy brings the workers up again with an override on top of compose.yaml.
func (p Pipeline) Deploy(override string) {
	up := p.compose("--file", "compose.yaml", "--file", "-", "up", "--detach", "parse", "enrich", "publish")
	up.Stdin = strings.NewReader(override)
	succeed(p.t, up)
}

// Remove takes one service out, so that a container of the test's can do its work.
func (p Pipeline) Remove(service string) { succeed(p.t, p.compose("rm", "--stop", "--force", service)) }

// SetRate changes the load to so many records a second.
func (p Pipeline) SetRate(rate int) {
	p.t.Helper()
	request, err := http.NewRequest(http.MethodPut, loadURL+"/rate", strings.NewReader(strconv.Itoa(rate)))
	check(p.t, err)
	reply, err := client.Do(request)
	check(p.t, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		p.t.Fatalf("set the rate: %s", reply.Status)
	}
}

// SetLimit changes a service's limit behind vrb's back.
func (p Pipeline) SetLimit(service string, millicores int) {
	p.t.Helper()
	id := strings.TrimSpace(succeed(p.t, p.compose("ps", "--quiet", service)))
	p.engine.Docker(p.t, "update", fmt.Sprintf("--cpus=%g", float64(millicores)/1000), id)
}

// Limits are what `docker inspect` shows. A service with no limit is left out.
func (p Pipeline) Limits() Limits {
	p.t.Helper()
	return p.inspect("{{.HostConfig.NanoCpus}}", func(nanocores int64) int { return int(nanocores / 1e6) })
}

// inspect works out millicores from a number that Docker has of each service, and leaves out 0.
func (p Pipeline) inspect(field string, millicores func(int64) int) Limits {
	p.t.Helper()
	ids := succeed(p.t, p.engine.command("docker", "ps", "--quiet", "--filter", "label=com.docker.compose.project="+project))
	inspect := p.engine.command("docker", "inspect", "--format",
		`{{index .Config.Labels "com.docker.compose.service"}} `+field)
	inspect.Args = append(inspect.Args, strings.Fields(ids)...)
	live := Limits{}
	for line := range strings.Lines(succeed(p.t, inspect)) {
		var service string
		var number int64
		_, err := fmt.Sscan(line, &service, &number)
		check(p.t, err)
		if limit := millicores(number); limit != 0 {
			live[service] = limit
		}
	}
	return live
}

// ExpectLimits ends the test unless Docker shows these limits.
func (p Pipeline) ExpectLimits(when string, want Limits) {
	p.t.Helper()
	if live := p.Limits(); !maps.Equal(live, want) {
		p.t.Fatalf("%s, docker inspect shows %v, want %v", when, live, want)
	}
}
