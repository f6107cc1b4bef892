package cfs

import (
	"fmt"
	"os"

	"github.com/vrebalance/vrb/state/record"
)

// A cgroup has one quota, so a loan overwrites the base. To let any process tell
// them apart, at any moment and after a crash, the base is noted in an extended
// attribute of the quota's file, and a lent quota ends in two digits that no
// whole number of millicores gives. Any other quota is therefore a new base.
const (
	loanDigits  = 37
	loanModulus = 100
)

// note is what a lender keeps with a cgroup, in microseconds.
type note struct {
	base  int64 // the quota
	burst int64 // that the cgroup had before
}

const noteFormat = "base=%d burst=%d"

func readNote(quota descriptor) (n note, found bool) {
	_, err := fmt.Sscanf(quota.attribute(), noteFormat, &n.base, &n.burst)
	return n, err == nil
}

func (n note) write(quota descriptor) error {
	return quota.setAttribute(fmt.Sprintf(noteFormat, n.base, n.burst))
}

// baseOf gives the quota that an enforced one stands for.
func (n note) baseOf(enforced Bandwidth) Bandwidth {
	if enforced.Quota%loanModulus == loanDigits && enforced.Quota > n.base && n.base > 0 {
		enforced.Quota = n.base
	}
	return enforced
}

// asLoan rounds a quota down to one that is known for a loan.
func asLoan(quota int64) int64 { return quota - (quota+loanModulus-loanDigits)%loanModulus }

// Base gives the limit that a runtime has set, from the bandwidth that is enforced
// and the file that it was read from. Its second result is [providers.InstanceReading.Lent].
func Base(enforced Bandwidth, quota *os.File) (record.Limit, record.Maybe[record.Limit]) {
	return descriptor(quota.Fd()).base(enforced)
}

func (d descriptor) base(enforced Bandwidth) (record.Limit, record.Maybe[record.Limit]) {
	n, noted := readNote(d)
	if !noted {
		return enforced.Limit(), record.Maybe[record.Limit]{}
	}
	return n.baseOf(enforced).Limit(), record.Some(enforced.Limit())
}
