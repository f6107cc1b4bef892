package cfs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// BurstFile holds the unused quota, in microseconds, that a cgroup may save up.
func (r Reader) BurstFile() string {
	if r.Unified {
		return "cpu.max.burst"
	}
	return "cpu.cfs_burst_us"
}

// UnderBurst calls set, which gives a cgroup a quota. The kernel refuses one
// below the cgroup's burst, so that is lowered first, and put back if set fails.
func (r Reader) UnderBurst(quota int64, write func(file, text string) error, set func() error) error {
	before, _ := r.Read(r.BurstFile()) // kernels before 5.14 have none
	if burst, err := strconv.ParseInt(before, 10, 64); err != nil || quota == 0 || burst <= quota {
		return set()
	}
	if err := write(r.BurstFile(), strconv.FormatInt(quota, 10)); err != nil {
		return fmt.Errorf("%s has a burst of %sµs, which must be lowered for a quota of %dµs: %w", r.Name, before, quota, err)
	}
	if err := set(); err != nil {
		return errors.Join(err, write(r.BurstFile(), before))
	}
	return nil
}

// BurstAdvice is what to add to another program's report of a failure, if that
// is the kernel's refusal of a quota.
func BurstAdvice(report string) string {
	if !strings.Contains(strings.ToLower(report), "invalid argument") || !strings.Contains(report, QuotaFileV1) && !strings.Contains(report, QuotaFileV2) {
		return ""
	}
	return "; the kernel refuses a quota below the cgroup's burst, so check cpu.max.burst on that machine, or cpu.cfs_burst_us on cgroup v1"
}
