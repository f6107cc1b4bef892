package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// millicores is an amount of CPU.
type millicores float64

const (
	unlimited millicores = 0
	period               = 100 * time.Millisecond // the kernel's default, which vrb keeps
)

// slot is the cgroup of a supervisor and its worker, on cgroup v1. It is read
// with none of vrb's code, which would show a base limit and not what is lent.
type slot string

func (s slot) file(controller, name string) string {
	return filepath.Join("/sys/fs/cgroup", controller, string(s), name)
}

func (s slot) setLimit(limit millicores) error {
	quota := int64(float64(limit) * float64(period.Microseconds()) / 1000)
	if limit == unlimited {
		quota = -1
	}
	// A burst that a lender left would forbid a quota below it. Older kernels have none.
	if burst := s.file("cpu", "cpu.cfs_burst_us"); exists(burst) {
		if err := os.WriteFile(burst, []byte("0"), 0); err != nil {
			return err
		}
	}
	return os.WriteFile(s.file("cpu", "cpu.cfs_quota_us"), fmt.Append(nil, quota), 0)
}

// reading is a slot at one moment.
type reading struct {
	limit     millicores
	used      time.Duration // so far
	hasWorker bool
}

func (s slot) read() (reading, error) {
	quota, errQuota := readNumber(s.file("cpu", "cpu.cfs_quota_us"))
	used, errUsed := readNumber(s.file("cpuacct", "cpuacct.usage"))
	processes, errProcesses := os.ReadFile(s.file("cpu", "cgroup.procs"))
	return reading{
		limit:     millicores(max(0, quota)*1000) / millicores(period.Microseconds()),
		used:      time.Duration(used),
		hasWorker: len(strings.Fields(string(processes))) > 1,
	}, errors.Join(errQuota, errUsed, errProcesses)
}

func readNumber(path string) (int64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
