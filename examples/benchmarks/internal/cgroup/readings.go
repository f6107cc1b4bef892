package cgroup

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Counters run from the making of a group.
type Counters struct {
	Used, Stalled      time.Duration
	Periods, Throttled int64
}

// Since gives what was counted after an earlier reading.
func (c Counters) Since(earlier Counters) Counters {
	return Counters{c.Used - earlier.Used, c.Stalled - earlier.Stalled, c.Periods - earlier.Periods, c.Throttled - earlier.Throttled}
}

// Counters reads the group's use and throttling.
func (g *Group) Counters() (c Counters, err error) {
	words, err := g.read(g.cpu, "cpu.stat")
	if err != nil {
		return c, err
	}
	for ; len(words) >= 2; words = words[2:] {
		n, err := strconv.ParseInt(words[1], 10, 64)
		if err != nil {
			return c, fmt.Errorf("cpu.stat of %s: %w", g.path, err)
		}
		switch words[0] {
		case "nr_periods":
			c.Periods = n
		case "nr_throttled":
			c.Throttled = n
		case "throttled_time":
			c.Stalled = time.Duration(n)
		case "throttled_usec":
			c.Stalled = time.Duration(n) * time.Microsecond
		case "usage_usec":
			c.Used = time.Duration(n) * time.Microsecond
		}
	}
	if g.unified {
		return c, nil
	}
	if words, err = g.read(g.accounting, "cpuacct.usage"); err != nil {
		return c, err
	}
	used, err := strconv.ParseInt(words[0], 10, 64)
	c.Used = time.Duration(used)
	return c, err
}

// Limit reads the quota and the period, since a controller may have changed either.
func (g *Group) Limit() (Millicores, error) {
	files := []string{"cpu.cfs_quota_us", "cpu.cfs_period_us"}
	if g.unified {
		files = []string{"cpu.max"}
	}
	var bandwidth []string
	for _, file := range files {
		words, err := g.read(g.cpu, file)
		if err != nil || words[0] == "-1" || words[0] == "max" {
			return Unlimited, err
		}
		bandwidth = append(bandwidth, words...)
	}
	quota, err := strconv.ParseInt(bandwidth[0], 10, 64)
	if err != nil {
		return 0, err
	}
	period, err := strconv.ParseInt(bandwidth[1], 10, 64)
	return Rate(time.Duration(quota), time.Duration(period)), err
}

// read gives at least one word.
func (g *Group) read(mount, file string) ([]string, error) {
	text, err := g.files.read(filepath.Join(mount, g.path, file))
	if err != nil {
		return nil, err
	}
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil, fmt.Errorf("%s of %s is empty", file, g.path)
	}
	return words, nil
}
