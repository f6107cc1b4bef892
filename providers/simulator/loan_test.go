package simulator_test

import (
	"errors"
	"testing"
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

func (r rig) borrow(worker int) providers.Loan {
	r.Helper()
	loan, err := r.Runtime("n").(providers.Lender).OpenLoan(r.Context(), r.read(worker).Instance)
	check(r, err)
	return loan
}

func (r rig) poll(loan providers.Loan) providers.Account {
	r.Helper()
	account, err := loan.Poll()
	check(r, err)
	return account
}

// cgroup is what the kernel would hold for worker 0.
type cgroup struct {
	limit record.Limit
	burst time.Duration
}

func (r rig) cgroup() cgroup {
	w := r.Machine.Worker(workerID(0))
	return cgroup{w.Enforced(), w.Bandwidth.Burst}
}

func TestALoanIsEnforcedAndReadShowsTheBase(t *testing.T) {
	r := starved(t)
	loan := r.borrow(0)
	check(t, loan.Set(500))
	near(t, "use", r.observe(0, time.Minute).Usage, 500, 0.005)
	equal(t, "limit read", r.read(0).Limit, 200)
	got := r.poll(loan)
	equal(t, "account", got, providers.Account{
		Counters: r.read(0).Counters.Value, Stalled: got.Stalled, Base: 200, Limit: 500, Period: 100 * ms, Burst: 20 * ms,
	})
	check(t, loan.Set(100))
	equal(t, "limit after a loan below the base", r.poll(loan).Limit, 200)
}

func TestANewBaseEndsTheLoanAndLowersTheBurst(t *testing.T) {
	r := starved(t)
	loan := r.borrow(0)
	r.poll(loan)
	check(t, loan.Set(500))
	r.limit(0, 50)
	equal(t, "cgroup", r.cgroup(), cgroup{50, 5 * ms})
	check(t, loan.Set(500))
	equal(t, "cgroup after a loan against the old base", r.cgroup(), cgroup{50, 5 * ms})

	r.limit(0, 300)
	r.poll(loan)
	check(t, loan.Set(500))
	equal(t, "cgroup after a poll and a loan", r.cgroup(), cgroup{500, 30 * ms})

	r.limit(0, record.NoLimit)
	r.poll(loan)
	check(t, loan.Set(500))
	equal(t, "cgroup with no limit", r.cgroup(), cgroup{})
}

func TestWhatALenderLeavesIsSaved(t *testing.T) {
	for name, c := range map[string]struct {
		leave func(providers.Loan) error
		want  cgroup
	}{
		"a crash":         {func(providers.Loan) error { return nil }, cgroup{900, 40 * ms}},
		"a loan kept":     {func(l providers.Loan) error { return l.Close(600) }, cgroup{600, 0}},
		"nothing to keep": {func(l providers.Loan) error { return l.Close(record.NoLimit) }, cgroup{400, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			path := worldPath(t)
			r := open(t, path, pipeline())
			loan := r.borrow(0)
			r.poll(loan)
			check(t, loan.Set(900))
			r.observe(0, time.Second)
			check(t, c.leave(loan))
			open(t, path, pipeline()).limit(1, 333) // another command, at the same moment
			check(t, r.Close())

			next := open(t, path, pipeline())
			equal(t, "cgroup", next.cgroup(), c.want)
			equal(t, "the other command's limit", next.read(1).Limit, 333)
			check(t, next.borrow(0).Close(record.NoLimit))
			equal(t, "cgroup once taken over and closed", next.cgroup(), cgroup{400, 0})
		})
	}
}

func TestALoanOutlivesANewConfigurationButNotItsRun(t *testing.T) {
	config := chain(1000, 100*us)
	r := start(t, config)
	r.limit(0, 200)
	loan := r.borrow(0)
	check(t, r.Reconfigure(config))
	r.poll(loan)
	check(t, loan.Set(500))
	equal(t, "cgroup", r.cgroup(), cgroup{500, 20 * ms})

	check(t, r.Restart(workerID(0)))
	_, polled := loan.Poll()
	for _, err := range []error{polled, loan.Set(500), loan.Close(500)} {
		if !errors.Is(err, providers.ErrNotFound) {
			t.Errorf("after a restart got %v", err)
		}
	}
	equal(t, "cgroup after a restart", r.cgroup(), cgroup{200, 0})

	loan = r.borrow(0)
	check(t, r.on("n").Stop(t.Context(), providers.Move{Old: r.read(0).Instance}))
	if _, err := loan.Poll(); err == nil {
		t.Error("polled a stopped worker")
	}
}

func TestLendingAllocatesNothing(t *testing.T) {
	r := open(t, worldPath(t), pipeline())
	loan := r.borrow(0)
	defer r.Every(50*ms, func() {
		_, err := loan.Poll()
		check(t, errors.Join(err, loan.Set(800)))
	})()
	r.wait(time.Minute) // for the queues to grow
	equal(t, "count of allocations", testing.AllocsPerRun(100, func() { check(t, r.Sleep(t.Context(), 50*ms)) }), 0)
}

func BenchmarkMinuteOfThreeWorkersPolled(b *testing.B) {
	r := start(b, lifelike(chain(1667, 150*us, 200*us, 180*us), 420))
	loans := []providers.Loan{r.borrow(0), r.borrow(1), r.borrow(2)}
	defer r.Every(50*ms, func() {
		for _, loan := range loans {
			if _, err := loan.Poll(); err != nil {
				b.Fatal(err)
			}
		}
	})()
	for b.Loop() {
		r.wait(time.Minute)
	}
}
