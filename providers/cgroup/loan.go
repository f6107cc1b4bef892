package cgroup

import (
	"context"
	"errors"
	"os"
	"path"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Lender = (*Runtime)(nil)

// OpenLoan implements [providers.Lender]. A unit is lent to behind systemd's
// back, so a restart or a reload puts it back at its base.
func (r *Runtime) OpenLoan(ctx context.Context, instance record.Instance) (providers.Loan, error) {
	name := instance.Name
	if instance.Style == unitStyle {
		var err error
		if name, err = (unit{&r.systemd, instance.ID}).runningIn(ctx); err != nil {
			return nil, err
		}
	}
	g := r.tree.group(name)
	loan, err := cfs.OpenLoan(g.String(), g.unified, g.openFile)
	if err != nil {
		return nil, err
	}
	return loan, nil
}

// openFile is a [cfs.Opener].
func (g group) openFile(file string, flag int) (*os.File, error) {
	under := g.cpu
	if file == cfs.UsageFileV1 {
		under = g.usage
	}
	if under == nil {
		return nil, errors.New("the cpuacct controller is not mounted")
	}
	return under.OpenFile(path.Join(g.dir, file), flag, 0)
}

// base tells the limit that was set from one that is lent.
func (g group) base(enforced cfs.Bandwidth) (record.Limit, record.Maybe[record.Limit]) {
	quota, err := g.openFile(g.quotaFile(), os.O_RDONLY)
	if err != nil { // it has gone since it was read
		return enforced.Limit(), record.Maybe[record.Limit]{}
	}
	defer quota.Close()
	return cfs.Base(enforced, quota)
}
