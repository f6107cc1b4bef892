// Package cfs reads what the kernel's CPU controller keeps for a cgroup, on
// version 1 or 2, converts its quotas to limits and back, and lends above them.
//
// Finding a cgroup, and setting its base limit, are for the runtimes.
package cfs

import (
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const minQuota = 1000 // µs

// Bandwidth is a quota of CPU time in every period, both in microseconds.
type Bandwidth struct {
	Quota  int64 // 0 for none
	Period int64
}

// Limit rounds up, so that a quota that was rounded down reads back as the limit asked for.
func (b Bandwidth) Limit() record.Limit { return record.Limit(DivideUp(b.Quota*1000, b.Period)) }

// Least is the smallest limit that the kernel takes with this period.
func (b Bandwidth) Least() lang.Millicores { return lang.Millicores(DivideUp(minQuota*1000, b.Period)) }

// With gives a limit in the same period, and whether the kernel takes it.
func (b Bandwidth) With(limit record.Limit) (_ Bandwidth, allowed bool) {
	b.Quota = int64(limit) * b.Period / 1000
	return b, limit == record.NoLimit || b.Quota >= minQuota
}

// DivideUp is a over b, rounded up.
func DivideUp(a, b int64) int64 { return (a + b - 1) / b }
