package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Enforced are the limits that the kernel has, loans included. A service with no limit is left out.
func (p Pipeline) Enforced() Limits {
	p.t.Helper()
	return p.inspect("{{.State.Pid}}", func(pid int64) int { return p.millicoresIn(pid, "cpu.cfs_quota_us", "cpu.max") })
}

// Bursts are the CFS bursts, as millicores. A service with none is left out.
func (p Pipeline) Bursts() Limits {
	p.t.Helper()
	return p.inspect("{{.State.Pid}}", func(pid int64) int { return p.millicoresIn(pid, "cpu.cfs_burst_us", "cpu.max.burst") })
}

// millicoresIn reads the microseconds in a period of 100 ms from a file of a process's cgroup.
func (p Pipeline) millicoresIn(pid int64, fileV1, fileV2 string) int {
	p.t.Helper()
	membership, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	check(p.t, err)
	var path string
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if controllers := fields[1]; controllers == "cpu" || strings.HasPrefix(controllers, "cpu,") {
			path = filepath.Join("cpu", fields[2], fileV1)
			break
		} else if controllers == "" {
			path = filepath.Join(fields[2], fileV2)
		}
	}
	text, err := os.ReadFile(filepath.Join("/sys/fs/cgroup", path))
	check(p.t, err)
	microseconds, _ := strconv.Atoi(strings.Fields(string(text))[0]) // "max" is none
	return max(microseconds, 0) / 100
}
