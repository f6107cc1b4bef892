//go:build real && linux

package faulttest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"
)

const (
	image   = "vrb-burn"
	noLimit = 0
)

// engine is a throwaway Docker engine.
type engine struct {
	node string
	api  *client.Client
}

func newEngine(node string) *engine { return &engine{node: node} }

func (e *engine) socket() string { return filepath.Join(scratch, e.node, "docker.sock") }
func (e *engine) host() string   { return "unix://" + e.socket() }

// control takes the engine up or down, or crashes it.
func (e *engine) control(action string) error {
	script := exec.Command(repository+"/.ci/testbeds/docker.sh", action, filepath.Dir(e.socket()))
	script.Env = append(os.Environ(), "VRB_NETNS=/run/netns/"+filepath.Base(scratch)+"."+e.node)
	return succeed(script)
}

func (e *engine) install() (err error) {
	if err := e.control("up"); err != nil {
		return err
	}
	if e.api, err = client.NewClientWithOpts(client.WithHost(e.host()), client.WithAPIVersionNegotiation()); err != nil {
		return err
	}
	return succeed(exec.Command("sh", "-c", `tar -C "$0" -c burn | docker -H "$1" import - "$2"`, scratch, e.host(), image))
}

// start runs a container that idles or spins until the test ends.
func (e *engine) start(t *testing.T, name, mode string, limit int, flags ...string) {
	t.Helper()
	t.Cleanup(func() { edge.empty(t); cloud.empty(t) })
	if limit != noLimit {
		flags = append(flags, fmt.Sprint("--cpus=", float64(limit)/1000))
	}
	flags = append([]string{"-H", e.host(), "run", "-d", "--network=none", "--restart=always", "--name", name}, flags...)
	must(t, succeed(exec.Command("docker", append(flags, image, "/burn", mode)...)))
}

func (e *engine) empty(t *testing.T) {
	ctx := context.WithoutCancel(t.Context())
	all, err := e.api.ContainerList(ctx, container.ListOptions{All: true})
	must(t, err)
	for _, c := range all {
		must(t, e.api.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true}))
	}
	volumes, err := e.api.VolumeList(ctx, volume.ListOptions{})
	must(t, err)
	for _, v := range volumes.Volumes {
		must(t, e.api.VolumeRemove(ctx, v.Name, true))
	}
}

// copyOf is a container as its engine shows it.
type copyOf struct {
	exists, running bool
	limit           int
	policy          container.RestartPolicyMode
	volume          string // its directory on this machine
}

func (e *engine) inspect(t *testing.T, name string) copyOf {
	t.Helper()
	found, err := e.api.ContainerInspect(t.Context(), name)
	if errdefs.IsNotFound(err) {
		return copyOf{}
	}
	must(t, err)
	host := found.HostConfig
	c := copyOf{exists: true, running: found.State.Running, policy: host.RestartPolicy.Name}
	c.limit = int(max(host.NanoCPUs/1e6, host.CPUQuota/100))
	for _, mount := range found.Mounts {
		c.volume = mount.Source
	}
	return c
}

// enforced is a container's limit in the kernel, with any loan. The testbed has cgroup v1.
func (e *engine) enforced(t *testing.T, name string) (millicores int) {
	t.Helper()
	found, err := e.api.ContainerInspect(t.Context(), name)
	must(t, err)
	membership, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", found.State.Pid))
	must(t, err)
	group := regexp.MustCompile(`(?m):cpu(?:,cpuacct)?:(.*)$`).FindSubmatch(membership)
	if group == nil {
		t.Fatalf("%s is under no cpu controller: %s", name, membership)
	}
	quota, err := os.ReadFile(filepath.Join("/sys/fs/cgroup/cpu", string(group[1]), "cpu.cfs_quota_us"))
	must(t, err)
	_, err = fmt.Sscan(string(quota), &millicores)
	must(t, err)
	return millicores / 100
}

// limits are in millicores, by the name of a worker and its container.
type limits map[string]int

// limitsOf reads the limits of the same containers as in like.
func (e *engine) limitsOf(t *testing.T, like limits) limits {
	t.Helper()
	live := limits{}
	for name := range like {
		live[name] = e.inspect(t, name).limit
	}
	return live
}
