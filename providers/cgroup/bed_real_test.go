//go:build real && linux

package cgroup

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const (
	mounted = "/sys/fs/cgroup"
	spin    = "while :; do :; done"
)

// The tests find and use the files by themselves, so as not to check the code against itself.
var (
	onV2      = exists(mounted, "cgroup.controllers")
	cpuMount  = pick(mounted+"/cpu", mounted)
	allMounts = pick([]string{mounted + "/cpu", mounted + "/cpuacct"}, []string{mounted})
)

func pick[T any](v1, v2 T) T {
	if onV2 {
		return v2
	}
	return v1
}

// newTop makes a cgroup of the test's own, under which it makes all others.
func newTop(t *testing.T) string {
	if os.Geteuid() != 0 {
		t.Fatal("this test makes cgroups, which needs root")
	}
	top := create(t, "/vrb-test-"+strings.ToLower(rand.Text()[:8]))
	delegate(t, top)
	return top
}

func create(t *testing.T, name string) string {
	for _, mount := range allMounts {
		must(t, os.MkdirAll(mount+name, 0o755))
	}
	t.Cleanup(func() { remove(t, name) })
	return name
}

func remove(t *testing.T, name string) {
	for _, mount := range allMounts {
		if err := os.Remove(mount + name); !os.IsNotExist(err) {
			must(t, err)
		}
	}
}

// delegate gives a cgroup's children the cpu controller.
func delegate(t *testing.T, name string) {
	if onV2 {
		put(t, mounted+name+"/cgroup.subtree_control", "+cpu")
	}
}

// spinIn keeps a process busy in a cgroup until the test ends.
func spinIn(t *testing.T, name string) {
	process := exec.Command("sh", "-c", spin)
	must(t, process.Start())
	t.Cleanup(func() {
		must(t, process.Process.Kill())
		_ = process.Wait() // it was killed
	})
	for _, mount := range allMounts {
		put(t, mount+name+"/cgroup.procs", fmt.Sprint(process.Process.Pid))
	}
}

func setQuota(t *testing.T, name string, quota, period int) {
	if onV2 {
		put(t, mounted+name+"/cpu.max", fmt.Sprint(quota, period))
		return
	}
	put(t, cpuMount+name+"/cpu.cfs_period_us", fmt.Sprint(period))
	put(t, cpuMount+name+"/cpu.cfs_quota_us", fmt.Sprint(quota))
}

// quotaOf gives a quota of 0 where there is none.
func quotaOf(t *testing.T, name string) (quota, period int) {
	var text string
	for _, file := range pick([]string{"cpu.cfs_quota_us", "cpu.cfs_period_us"}, []string{"cpu.max"}) {
		data, err := os.ReadFile(filepath.Join(cpuMount, name, file))
		if os.IsNotExist(err) {
			return 0, 100_000
		}
		must(t, err)
		text += string(data)
	}
	_, err := fmt.Sscan(strings.NewReplacer("max", "0", "-1", "0").Replace(text), &quota, &period)
	must(t, err)
	return quota, period
}

// unitGroups spares calls to systemctl, which are slow under emulation.
var unitGroups = map[string]string{}

func kernelLimit(t *testing.T, target lang.Target) record.Limit {
	name := target.Name
	if target.Kind == lang.Unit {
		if unitGroups[name] == "" {
			unitGroups[name] = run(t, "systemctl", "show", "--value", "-p", "ControlGroup", name)
		}
		name = unitGroups[name]
	}
	quota, period := quotaOf(t, name)
	return record.Limit(quota * 1000 / period)
}

func put(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.WriteFile(file, []byte(text), 0o644))
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v: %s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func burstFile(name string) string {
	return cpuMount + name + pick("/cpu.cfs_burst_us", "/cpu.max.burst")
}
