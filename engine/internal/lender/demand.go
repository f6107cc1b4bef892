package lender

import (
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// memory is how far back the use looks that a limit follows.
	memory = 300 * time.Millisecond
	// slack is how far a limit may be from its aim before that is worth a write.
	slack = 1.12

	// A lump of work is lent for when it comes, and would be again as it fades from
	// memory. So what a limit has had beyond its aim comes off the aim, until it is
	// repaid or forgotten.
	repayWithin, forgetAfter = 500 * time.Millisecond, 2 * time.Second
	mostRepaid               = 0.7 // of the aim

	// lowRaise multiplies a limit whose quota will not last another tick.
	lowRaise = 1.2
	// One that has run out is raised in two leaps, since how much waits is unknown.
	firstLeap, laterLeap = 3, 8
	// With oneThread, a quota keeps a core busy for more than a tick. Past that, leaps are short.
	oneThread, shortLeap = 700, 2
)

// demand works out the limit that one instance needs from its counters.
//
// The kernel reports a stall only once it has ended, up to a period late. So
// demand keeps its own count of the quota that is left, and asks for more before
// that runs out.
type demand struct {
	use    record.Usage  // smoothed over memory
	budget time.Duration // the quota and burst left
	excess time.Duration // of the limit over its aim, lately
	dry    bool          // the budget had run out at the last tick
	want   record.Usage
	raised time.Time
}

// see takes in one tick.
func (d *demand) see(before, now providers.Account, headroom record.Headroom) {
	elapsed, used := now.At.Sub(before.At), now.Used-before.Used
	d.excess = max(fade(d.excess, elapsed, forgetAfter)+cpuTime(record.Usage(before.Limit)-d.use*record.Usage(headroom), elapsed), 0)
	d.use = smooth(d.use, usage(used, elapsed), elapsed, memory)
	aim := d.use * record.Usage(headroom)
	aim -= min(usage(d.excess, repayWithin), mostRepaid*aim)

	d.spend(before, now)
	limit, wasDry := record.Usage(now.Limit), d.dry
	d.dry = used > 0 && d.budget < cpuTime(limit, now.Period)/10
	stalled := now.Stalled > before.Stalled && now.At.Sub(d.raised) > Tick*3/2 // or the raise is what ended it
	var raised record.Usage
	switch {
	case now.Limit == record.NoLimit:
	case d.dry && wasDry:
		raised = leap(limit, laterLeap)
	case d.dry:
		raised = leap(limit, firstLeap)
	case stalled || d.budget < cpuTime(d.use, Tick):
		raised = limit * lowRaise
	}
	// A raise that was refused has not cleared the backlog, however the use looks within a period.
	unserved := limit < d.want && now.At.Sub(d.raised) < 3*now.Period
	if raised > 0 {
		d.want, d.raised = max(raised, aim, usage(used, elapsed)), now.At
	} else if !unserved && (aim > d.want*slack || aim < d.want/slack) {
		d.want = aim
	}
}

func leap(limit, factor record.Usage) record.Usage {
	return max(min(limit*factor, oneThread), limit*shortLeap)
}

// spend brings the budget up to date. When in the tick a period ended is
// unknown, so half of the use is put before it.
func (d *demand) spend(before, now providers.Account) {
	half, refills := (now.Used-before.Used)/2, now.Periods-before.Periods
	if now.Limit != before.Limit { // something else has written it
		refills++
	}
	d.budget -= half
	d.refill(now, refills)
	d.budget = max(d.budget-half, 0)
}

// refill adds quotas to the budget, as the end of a period or a write does.
func (d *demand) refill(a providers.Account, quotas uint64) {
	const enough = 1000 // to fill it, and not to overflow
	quota := cpuTime(a.Limit, a.Period)
	d.budget = min(d.budget+time.Duration(min(quotas, enough))*quota, quota+a.Burst)
}

// anticipate readies the instance for the load that another has been holding back.
func (d *demand) anticipate(upstream demand, now time.Time) {
	want := d.use * min(upstream.want/max(upstream.use, 1), firstLeap)
	if want > d.want*slack {
		d.want, d.raised = want, now
	}
}
