package conformance

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// runLoans tests a [providers.Lender]. Each test leaves Busy as it found it.
func (b Bed) runLoans(t *testing.T) {
	t.Run("a loan gives CPU, and is not the limit", b.lendsAboveTheBase)
	t.Run("a new base ends a loan", b.rebases)
	t.Run("a loan outlives its process, and is taken over", b.leavesALoan)
	t.Run("a loan that another has ended stays ended", b.yieldsToARelease)
	t.Run("nothing is lent with no limit", b.leavesTheUnlimitedAlone)
}

func (b Bed) openLoan(t *testing.T, instance providers.InstanceReading) providers.Loan {
	t.Helper()
	loan, err := b.Runtime.(providers.Lender).OpenLoan(t.Context(), instance.Instance)
	must(t, err)
	poll(t, loan)
	return loan
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func poll(t *testing.T, loan providers.Loan) providers.Account {
	t.Helper()
	account, err := loan.Poll()
	must(t, err)
	return account
}

// showsLent checks that Busy reads as its first limit and a loan. A lent limit of 0 is no trace of a loan.
func (b Bed) showsLent(t *testing.T, lent record.Limit) {
	t.Helper()
	if got := b.instance(t, b.Busy); got.Limit != FirstLimit || got.Lent.Value != lent || got.Lent.Known != (lent != 0) {
		t.Errorf("it reads as %s, lent %+v; want %s, lent %s", got.Limit, got.Lent, FirstLimit, lent)
	}
}

func (b Bed) lendsAboveTheBase(t *testing.T) {
	loan := b.openLoan(t, b.instance(t, b.Busy))
	first := poll(t, loan)
	b.countersAfter(t, first.At.Add(time.Second))
	if starved := poll(t, loan); starved.Stalled <= first.Stalled || starved.Burst != starved.Period*time.Duration(FirstLimit)/1000 {
		t.Errorf("it went from %+v to %+v, want stalls and a burst of one quota", first, starved)
	}
	must(t, loan.Set(400))
	b.showsLent(t, 400)
	var most float64
	for try := 0; try < 10 && most < 2*float64(FirstLimit); try++ { // a busy machine can only lower the use
		from := b.countersAfter(t, poll(t, loan).At)
		to := b.countersAfter(t, from.At.Add(time.Second))
		most = max(most, 1000*float64(to.Used-from.Used)/float64(to.At.Sub(from.At)))
	}
	if most < 2*float64(FirstLimit) || most > 600 {
		t.Errorf("with a loan up to 400m it used %.0fm", most)
	}
	must(t, loan.Set(FirstLimit/2))
	b.showsLent(t, FirstLimit)
	must(t, loan.Close(record.NoLimit))
	b.showsLent(t, 0)
}

func (b Bed) rebases(t *testing.T) {
	loan := b.openLoan(t, b.instance(t, b.Busy))
	// To the very limit that is lent, to below the burst, and back.
	for _, base := range []record.Limit{400, 50, FirstLimit} {
		must(t, loan.Set(400))
		b.set(t, b.Busy, base)
		must(t, loan.Set(800)) // which has not seen the new base
		if account := poll(t, loan); account.Base != base || account.Limit != base {
			t.Errorf("after a limit of %s was set: %+v", base, account)
		}
	}
	must(t, loan.Close(record.NoLimit))
	b.showsLent(t, 0)
}

func (b Bed) leavesALoan(t *testing.T) {
	killed := b.openLoan(t, b.instance(t, b.Busy))
	must(t, killed.Set(300))

	heir := b.openLoan(t, b.instance(t, b.Busy))
	if account := poll(t, heir); account.Base != FirstLimit || account.Limit != 300 {
		t.Errorf("the next process finds %+v", account)
	}
	must(t, heir.Close(250))
	b.showsLent(t, 250)
	must(t, b.openLoan(t, b.instance(t, b.Busy)).Close(record.NoLimit))
	b.showsLent(t, 0)
}

func (b Bed) yieldsToARelease(t *testing.T) {
	running := b.openLoan(t, b.instance(t, b.Busy))
	must(t, running.Set(300))
	must(t, b.openLoan(t, b.instance(t, b.Busy)).Close(record.NoLimit))
	if account, err := running.Poll(); err == nil {
		t.Errorf("it goes on, with %+v", account)
	}
	_ = running.Close(300)
	b.showsLent(t, 0)

	idle := b.openLoan(t, b.instance(t, b.Busy)) // with nothing lent, its quota shows no sign
	must(t, b.openLoan(t, b.instance(t, b.Busy)).Close(record.NoLimit))
	if idle.Set(300) == nil || idle.Close(300) == nil {
		t.Error("it lends again")
	}
	b.showsLent(t, 0)
}

func (b Bed) leavesTheUnlimitedAlone(t *testing.T) {
	loan, err := b.Runtime.(providers.Lender).OpenLoan(t.Context(), b.instance(t, b.Free).Instance)
	if err != nil { // as for a unit that has no cgroup under the cpu controller
		t.Skip(err)
	}
	poll(t, loan)
	must(t, loan.Set(300))
	if account := poll(t, loan); account.Limit != record.NoLimit || b.Actual(t, b.Free) != record.NoLimit {
		t.Errorf("it now has %+v", account)
	}
	must(t, loan.Close(record.NoLimit))
}
