package machine

import (
	"time"

	"github.com/vrebalance/vrb/state/record"
)

const (
	// Period is the length of a CFS period.
	Period = 100 * time.Millisecond
	// tick is how often the kernel looks at a running thread's budget.
	tick = time.Millisecond
)

// Quota is the CPU time that a limit allows in each period.
func Quota(limit record.Limit) time.Duration { return duration(float64(limit) * float64(Period/1000)) }

// Bandwidth is what a worker's cgroup has beyond its base limit, and how its
// budget stands. The zero value has one quota for the period, and a timer that runs.
type Bandwidth struct {
	Loan    record.Limit  // enforced in place of the base, unless it is NoLimit
	Burst   time.Duration // unused quota that may be saved up
	Surplus time.Duration // what this period may spend beyond one quota
	Noted   bool          // a lender has left its note of the base

	// Dormant is set once a period has passed in which nothing ran. The kernel
	// counts that period, and then stops its timer.
	Dormant bool

	// A budget that runs out is overdrawn until the next tick, or until the threads
	// have nothing to do. The next period repays that.
	Overdrawn bool
	Overdraft time.Duration

	Stalled    time.Duration // in the stalls that have ended, summed over cores
	StallBegan time.Duration
	StallCores int
}

// Enforced is the limit that the kernel knows: the loan, or else the base.
func (w *Worker) Enforced() record.Limit {
	if w.Bandwidth.Loan != record.NoLimit {
		return w.Bandwidth.Loan
	}
	return w.Limit
}

// SetLimit replaces the base and ends any loan. The kernel refuses a quota below
// the burst, so that is lowered first.
func (w *Worker) SetLimit(limit record.Limit) {
	if limit != record.NoLimit && w.Bandwidth.Burst > Quota(limit) {
		w.SetBurst(Quota(limit))
	}
	w.write(func() { w.Limit, w.Bandwidth.Loan = limit, record.NoLimit })
}

// Lend has a limit enforced, or the base if that is more. The worker must have a base.
func (w *Worker) Lend(limit record.Limit) {
	if limit <= w.Limit {
		limit = record.NoLimit
	}
	w.write(func() { w.Bandwidth.Loan = limit })
}

// SetBurst takes a burst of at most the base's quota.
func (w *Worker) SetBurst(burst time.Duration) { w.write(func() { w.Bandwidth.Burst = burst }) }

// write changes the quota or the burst. Even if they stay as they were, the
// kernel refills the budget, forgives an overdraft, starts the timer and lets the threads run.
func (w *Worker) write(change func()) {
	now, left := w.machine.Now, max(w.budgetLeft(), 0)
	w.accrue(now)
	change()
	w.refill(left)
	w.Bandwidth.Dormant = false
	w.unthrottle(now)
}

// budgetLeft is below 0 once overdrawn, and 0 with no limit, under which nothing is saved up.
func (w *Worker) budgetLeft() time.Duration {
	if w.Limit == record.NoLimit {
		return 0
	}
	return w.allowance - w.Bandwidth.Overdraft - w.Spent
}

// refill adds a quota to what was left of the budget, up to a quota and the burst.
func (w *Worker) refill(left time.Duration) {
	b := &w.Bandwidth
	b.Surplus, b.Overdraft = w.Spent+min(left, b.Burst), 0
	w.updateAllowance()
	b.Overdrawn = w.allowance <= w.Spent
}

func (w *Worker) updateAllowance() {
	w.allowance = never
	if w.Limit != record.NoLimit {
		w.allowance = Quota(w.Enforced()) + w.Bandwidth.Surplus + w.Bandwidth.Overdraft
	}
}

// budgetPerThread is the CPU time that each running thread may yet have.
func (w *Worker) budgetPerThread() time.Duration {
	left := max(w.allowance-w.Spent, 0)
	if w.running == 1 {
		return left
	}
	return left / time.Duration(w.running)
}

// exhaust grants an overdraft, or throttles a worker that has had one.
func (w *Worker) exhaust(now time.Duration) {
	b, cores := &w.Bandwidth, min(w.running, w.node.cpu.count())
	if !b.Overdrawn {
		b.Overdrawn, b.Overdraft = true, time.Duration(cores)*(tick-now%tick)
		w.updateAllowance()
		return
	}
	w.Throttled, b.StallBegan, b.StallCores = true, now, cores
	w.reschedule()
}

// rest withdraws what is left of an overdraft, once no thread has work.
func (w *Worker) rest() {
	if w.Bandwidth.Overdraft > 0 && w.running == 0 {
		w.Bandwidth.Overdraft = 0
		w.updateAllowance()
	}
}

func (w *Worker) unthrottle(now time.Duration) {
	if b := &w.Bandwidth; w.Throttled {
		b.Stalled += time.Duration(b.StallCores) * (now - b.StallBegan)
		w.Throttled = false
	}
	w.reschedule()
}

// renewBudget ends one period and begins the next.
func (w *Worker) renewBudget(now time.Duration) {
	if w.Limit != record.NoLimit {
		w.countPeriod()
	}
	left := w.budgetLeft()
	w.UsedBefore, w.Spent = w.Used(), 0
	w.PeriodEnd += Period
	w.refill(left)
	if !w.Bandwidth.Overdrawn {
		w.unthrottle(now)
	}
}

func (w *Worker) countPeriod() {
	b := &w.Bandwidth
	ran := w.Spent > 0 || w.Throttled
	if ran || !b.Dormant {
		w.Periods++
	}
	if w.Throttled {
		w.ThrottledPeriods++
	}
	b.Dormant = !ran
}
