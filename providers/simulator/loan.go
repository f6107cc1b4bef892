package simulator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator/internal/machine"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Lender = runtime{}

var errLoanClosed = errors.New("the loan is closed")

func (r runtime) OpenLoan(_ context.Context, instance record.Instance) (providers.Loan, error) {
	l := &loan{runtime: r, id: instance.ID}
	err := r.view(func() error {
		w, err := r.instance(instance.ID)
		if err != nil {
			return err
		}
		l.started, l.base = w.Started, w.Limit
		_, err = l.borrower()
		w.Bandwidth.Noted, r.world.loansUnsaved = err == nil, true
		return err
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// loan works on the world in memory, and never waits for its file.
type loan struct {
	runtime runtime
	id      string
	started time.Duration
	base    record.Limit // at the last poll
	closed  bool

	// The worker is looked up again only when the world has rebuilt its machine.
	machine *machine.Machine
	worker  *machine.Worker
}

func (l *loan) Poll() (account providers.Account, err error) {
	err = l.with(func(w *machine.Worker) {
		l.base = w.Limit
		l.keepBurst(w, machine.Quota(w.Limit))
		account = providers.Account{
			Counters: l.runtime.counters(w),
			Stalled:  w.Bandwidth.Stalled,
			Base:     w.Limit,
			Limit:    w.Enforced(),
			Period:   machine.Period,
			Burst:    w.Bandwidth.Burst,
		}
	})
	return account, err
}

func (l *loan) Set(limit record.Limit) error {
	return l.with(func(w *machine.Worker) { l.lend(w, limit) })
}

// Close leaves no burst, since a simulated worker has none of its own.
func (l *loan) Close(keep record.Limit) error {
	return l.with(func(w *machine.Worker) {
		l.keepBurst(w, 0)
		if max(keep, w.Limit) != w.Enforced() {
			l.lend(w, keep)
		}
		l.closed, w.Bandwidth.Noted, l.runtime.world.loansUnsaved = true, w.Enforced() != w.Limit, true
	})
}

func (l *loan) lend(w *machine.Worker, limit record.Limit) {
	if w.Limit != record.NoLimit && w.Limit == l.base {
		w.Lend(limit)
		l.runtime.world.loansUnsaved = true
	}
}

// keepBurst writes only a change, since every write refills the budget.
func (l *loan) keepBurst(w *machine.Worker, burst time.Duration) {
	if w.Bandwidth.Burst != burst {
		w.SetBurst(burst)
		l.runtime.world.loansUnsaved = true
	}
}

// with calls do under the world's lock, unless the loan or the run has ended.
func (l *loan) with(do func(*machine.Worker)) error {
	l.runtime.world.mu.Lock()
	defer l.runtime.world.mu.Unlock()
	if l.closed {
		return errLoanClosed
	}
	w, err := l.borrower()
	switch {
	case err != nil:
		return err
	case !w.Bandwidth.Noted: // another command has ended it
		return errLoanClosed
	}
	do(w)
	return nil
}

func (l *loan) borrower() (*machine.Worker, error) {
	if current := l.runtime.world.Machine; l.machine != current {
		w, err := l.runtime.instance(l.id)
		if err != nil {
			return nil, err
		}
		l.machine, l.worker = current, w
	}
	if !l.worker.Alive() || l.worker.Started != l.started {
		return nil, fmt.Errorf("this run of simulated instance %q: %w", l.id, providers.ErrNotFound)
	}
	return l.worker, nil
}
