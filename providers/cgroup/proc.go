package cgroup

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/cfs"
)

// machine is what /proc/stat tells. Unlike [runtime.NumCPU], it is not narrowed
// to the CPUs that vrb itself may use.
type machine struct {
	cpu    lang.Millicores
	booted time.Time
}

func readMachine() (m machine, err error) {
	data, err := os.ReadFile("/proc/stat")
	if err != nil {
		return m, fmt.Errorf("count the CPUs: %w", err)
	}
	// The first line is the total, and each CPU has one after it.
	m.cpu = 1000 * lang.Millicores(strings.Count(string(data), "\ncpu"))
	seconds, _ := cfs.Statistic(string(data), "btime")
	m.booted = time.Unix(int64(seconds), 0).UTC()
	return m, nil
}

// started is when the cgroup's oldest process began, or zero if it has none. The
// times of its directory would not do: they are those of the kernel's cache.
func (g group) started() time.Time {
	pids, _ := g.read(g.cpu, "cgroup.procs")
	var starts []time.Duration
	for pid := range strings.FieldsSeq(pids) {
		if start, running := startAfterBoot(pid); running {
			starts = append(starts, start)
		}
	}
	machine, err := readMachine()
	if len(starts) == 0 || err != nil {
		return time.Time{}
	}
	return machine.booted.Add(slices.Min(starts))
}

func startAfterBoot(pid string) (start time.Duration, running bool) {
	const (
		tick       = 10 * time.Millisecond // USER_HZ
		startField = 19                    // counted from the one after the name, which may hold anything
	)
	data, err := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
	if err != nil || len(fields) <= startField {
		return 0, false
	}
	ticks, err := strconv.ParseInt(fields[startField], 10, 64)
	return time.Duration(ticks) * tick, err == nil
}
