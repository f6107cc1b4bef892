package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/contest"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
)

const (
	image = "vrb-pipeline" // from make image in examples/pipeline

	// Each service's port, counted from its pipeline's first.
	natsPort, publishPort, loadPort = 0, 1, 2
)

// pipeline is one copy of the example, on ports of its own.
type pipeline struct {
	name string
	port int
}

func newPipeline(number int) pipeline {
	return pipeline{name: fmt.Sprintf("vrb-bench-%d-%d", os.Getpid(), number), port: 19100 + 10*number}
}

func (p pipeline) address(offset int) string { return fmt.Sprint("127.0.0.1:", p.port+offset) }

// start runs the containers of the example's compose.yaml, with no load. The
// broker and the load have no limit. Call remove even if it fails.
func (p pipeline) start(ctx context.Context) error {
	if p.answers(ctx, loadPort) == nil {
		return fmt.Errorf("another pipeline answers at %s; stop it first", p.address(loadPort))
	}
	worker := func(limit, role string) string {
		return fmt.Sprintf("%s %s %s -nats=nats://%s", limit, image, role, p.address(natsPort))
	}
	for _, service := range [][2]string{
		{"nats", fmt.Sprintf("--tmpfs=/tmp --entrypoint=/nats-server %s --addr=127.0.0.1 --port=%d --jetstream --store_dir=/tmp", image, p.port+natsPort)},
		{"parse", worker("--cpus=1", "parse")},
		{"enrich", worker("--cpus=1", "enrich")},
		{"publish", worker("--cpus=1", "publish") + " -listen=" + p.address(publishPort)},
		{"load", worker("", "load") + " -rate=0 -listen=" + p.address(loadPort)},
	} {
		command := fmt.Sprintf("run --detach --pull=never --network=host --env=GOMAXPROCS=1 --label=%s --name=%[1]s-%s %s", p.name, service[0], service[1])
		if _, err := docker(ctx, strings.Fields(command)...); err != nil {
			return err
		}
	}
	return contest.Await(ctx, func() error { return errors.Join(p.answers(ctx, publishPort), p.answers(ctx, loadPort)) })
}

func (p pipeline) answers(ctx context.Context, port int) error {
	_, err := contest.Request(ctx, http.MethodGet, "http://"+p.address(port)+"/metrics", "")
	return err
}

// remove works after an interrupt too.
func (p pipeline) remove(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	ids, err := docker(ctx, "ps", "--all", "--quiet", "--filter=label="+p.name)
	if ids != "" {
		_, err = docker(ctx, append([]string{"rm", "--force"}, strings.Fields(ids)...)...)
	}
	if err != nil {
		program.Progress("containers named %s-* may be left: %v", p.name, err)
	}
}

func (p pipeline) setRate(ctx context.Context, perSecond int) error {
	_, err := contest.Request(ctx, http.MethodPut, "http://"+p.address(loadPort)+"/rate", strconv.Itoa(perSecond))
	return err
}

func docker(ctx context.Context, args ...string) (string, error) {
	return output(exec.CommandContext(ctx, "docker", args...))
}

func output(command *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(bytes.TrimSpace(printed)), nil
}
