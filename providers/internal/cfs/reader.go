package cfs

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vrebalance/vrb/providers"
)

// The files of a cgroup. On v1, usage is under the cpuacct controller.
const (
	StatFile     = "cpu.stat"
	UsageFileV1  = "cpuacct.usage"
	QuotaFileV1  = "cpu.cfs_quota_us"
	PeriodFileV1 = "cpu.cfs_period_us"
	QuotaFileV2  = "cpu.max"
)

// Reader makes sense of one cgroup's files.
type Reader struct {
	Name    string // for messages
	Unified bool
	// Read gives a file's text with no space around it. Its errors are passed on as they are.
	Read func(file string) (string, error)
}

// QuotaFile is the file that holds the quota.
func (r Reader) QuotaFile() string {
	if r.Unified {
		return QuotaFileV2
	}
	return QuotaFileV1
}

// Bandwidth reads the quota that the kernel enforces.
func (r Reader) Bandwidth() (Bandwidth, error) { return r.BandwidthSince(Bandwidth{}) }

// BandwidthSince spares cgroup v1 the reading of its period, while the quota is as it was.
func (r Reader) BandwidthSince(before Bandwidth) (b Bandwidth, err error) {
	text, err := r.Read(r.QuotaFile())
	if err != nil || (before.Period > 0 && text == r.Format(before)) {
		return before, err
	}
	quota, period, _ := strings.Cut(text, " ")
	if !r.Unified {
		if period, err = r.Read(PeriodFileV1); err != nil {
			return b, err
		}
	}
	if b.Period, err = strconv.ParseInt(period, 10, 64); err == nil && quota != "max" && quota != "-1" {
		if b.Quota, err = strconv.ParseInt(quota, 10, 64); b.Quota <= 0 {
			err = strconv.ErrRange
		}
	}
	if err != nil || b.Period <= 0 {
		return b, fmt.Errorf("%s has a quota of %q in a period of %q, which is no limit", r.Name, quota, period)
	}
	return b, nil
}

// Format gives a bandwidth as the quota's file has it.
func (r Reader) Format(b Bandwidth) string {
	switch {
	case r.Unified && b.Quota == 0:
		return fmt.Sprintf("max %d", b.Period)
	case r.Unified:
		return fmt.Sprintf("%d %d", b.Quota, b.Period)
	case b.Quota == 0:
		return "-1"
	default:
		return strconv.FormatInt(b.Quota, 10)
	}
}

// Counters reads use and, where the kernel counts it, throttling.
func (r Reader) Counters() (providers.Counters, error) {
	c, _, err := r.countersAndStall()
	return c, err
}

func (r Reader) countersAndStall() (c providers.Counters, stalled time.Duration, err error) {
	stat, err := r.Read(StatFile)
	if err != nil {
		return c, 0, err
	}
	if c.Used, err = r.used(stat); err != nil {
		return c, 0, err
	}
	c.At = time.Now()
	periods, hasPeriods := Statistic(stat, "nr_periods")
	throttled, hasThrottled := Statistic(stat, "nr_throttled")
	c.Periods, c.ThrottledPeriods, c.NoThrottling = periods, throttled, !hasPeriods || !hasThrottled
	name, unit := "throttled_time", time.Nanosecond
	if r.Unified {
		name, unit = "throttled_usec", time.Microsecond
	}
	count, _ := Statistic(stat, name)
	return c, time.Duration(count) * unit, nil
}

func (r Reader) used(stat string) (time.Duration, error) {
	if r.Unified {
		microseconds, found := Statistic(stat, "usage_usec")
		if !found {
			return 0, fmt.Errorf("the %s of %s has no usage_usec", StatFile, r.Name)
		}
		return time.Duration(microseconds) * time.Microsecond, nil
	}
	text, err := r.Read(UsageFileV1)
	if err != nil {
		return 0, err
	}
	nanoseconds, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("the %s of %s is %q, which is no count", UsageFileV1, r.Name, text)
	}
	return time.Duration(nanoseconds), nil
}

// Statistic finds a count among lines of a name and a number.
func Statistic(text, name string) (count uint64, found bool) {
	for line := range strings.Lines(text) {
		if value, named := strings.CutPrefix(line, name+" "); named {
			count, err := strconv.ParseUint(strings.TrimSpace(value), 10, 64)
			return count, err == nil
		}
	}
	return 0, false
}
