package providers

import (
	"context"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// Lender is a [Runtime] that can give an instance more CPU than its limit within
// microseconds, and take it back. The limit that the runtime keeps is the base:
// Read shows that, whatever is lent, and SetLimit replaces it and ends the loan.
type Lender interface {
	Runtime
	// OpenLoan takes over whatever an earlier process has left lent to the
	// instance. Its error says why this instance cannot be lent to.
	OpenLoan(ctx context.Context, instance record.Instance) (Loan, error)
}

// Loan is the quota of one run of one instance. Its calls never block, fail once
// that run has ended, and must not overlap.
type Loan interface {
	// Poll reads the instance, and keeps its CFS burst at one base quota.
	Poll() (Account, error)
	// Set gives the instance a limit, or its base if that is more. It does nothing
	// to one that has no limit, or whose base has changed since the last Poll.
	// As the kernel does on every write, it adds a quota to the period's budget.
	Set(limit record.Limit) error
	// Close gives the instance its own burst back, and sets its limit as Set does.
	// With [record.NoLimit], which here means nothing lent, no trace is left.
	Close(keep record.Limit) error
}

// Account is how an instance stands with its quota.
type Account struct {
	Counters
	// Stalled is the time for which it has been throttled, summed over its cores.
	// The kernel counts a stall only once it has ended.
	Stalled time.Duration
	Base    record.Limit
	Limit   record.Limit // that the kernel enforces: the base and the loan
	Period  time.Duration
	Burst   time.Duration // unused quota that it may save up; 0 on a kernel before 5.14
}

// Metronome is a [Clock] whose time passes only within Sleep.
type Metronome interface {
	// Every has Sleep call do each time that another period has passed, until
	// stop is called. Calls do not overlap, and may use the clock but not sleep.
	Every(period time.Duration, do func()) (stop func())
}
