package docker

import (
	"context"
	"errors"
	"slices"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Lender = (*Runtime)(nil)

// OpenLoan implements [providers.Lender]. The engine is not told of loans: an
// update takes it tens of milliseconds and a write to disk, and would outlast a restart.
func (r *Runtime) OpenLoan(ctx context.Context, instance record.Instance) (providers.Loan, error) {
	details, err := r.inspect(ctx, instance.ID, instance.Name)
	if err != nil {
		return nil, err
	}
	group, err := findCgroup(r.local.root, details.State.Pid, instance.ID)
	if err != nil {
		return nil, err
	}
	var loans nestedLoans
	for _, g := range group.limiting() {
		loan, err := cfs.OpenLoan(cgroupName, g.unified(), g.openFile)
		if err != nil {
			return nil, errors.Join(err, loans.Close(record.NoLimit))
		}
		loans = append(loans, loan)
	}
	return loans, nil
}

// nestedLoans are on groups inside one another, outermost first, and move together.
type nestedLoans []providers.Loan

// Poll gives the account of the tightest group, with the stalls of all.
func (n nestedLoans) Poll() (account providers.Account, err error) {
	for i, loan := range n {
		next, err := loan.Poll()
		if err != nil {
			return account, err
		}
		stalled := account.Stalled + next.Stalled
		if i == 0 || next.Limit.Below(account.Limit) {
			account = next
		}
		account.Stalled = stalled
	}
	return account, nil
}

// Set goes inward and back out, since on cgroup v1 no group may have more than the one around it.
func (n nestedLoans) Set(limit record.Limit) (err error) {
	for _, loan := range n[:len(n)-1] {
		_ = loan.Set(limit) // a cut is refused until the way back
	}
	for _, loan := range slices.Backward(n) {
		err = errors.Join(err, loan.Set(limit))
	}
	return err
}

func (n nestedLoans) Close(keep record.Limit) (err error) {
	for _, loan := range slices.Backward(n) {
		err = errors.Join(err, loan.Close(keep))
	}
	return err
}
