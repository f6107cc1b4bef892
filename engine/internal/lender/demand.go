package lender

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// memory is how far back the use looks that a limit follows. What is lent
	// outlasts a burst by about as long.
	memory = 300 * time.Millisecond
	// slack is how far a limit may be above its aim before that is worth a write.
	slack = 1.12

	// A worker that is about to run out gets firstRaise times its limit, and
	// laterRaise times for as long as it uses all that it is given.
	firstRaise, laterRaise = 1.2, 2
	// grace is how long a raise stands before any of it is taken back.
	grace = Tick * 3 / 2
)

// demand works out the limit that one instance needs from its counters.
//
// The kernel reports a stall only once it has ended, up to a period late. So
// demand also keeps its own count of the quota that is left, and asks for more
// before that runs out.
type demand struct {
	use    record.Usage  // smoothed over memory
	budget time.Duration // the quota and burst left
	want   record.Usage
	// short counts the ticks running in which it has been out of quota, or nearly.
	short  int
	raised time.Time
}

// smooth moves a mean that looks back for a length of time.
func smooth(mean, value record.Usage, elapsed, length time.Duration) record.Usage {
	return value + (mean-value)*record.Usage(math.Exp(-float64(elapsed)/float64(length)))
}

func usage(cpu, elapsed time.Duration) record.Usage {
	return record.Usage(1000 * float64(cpu) / float64(elapsed))
}

func cpuTime[T record.Usage | record.Limit](rate T, elapsed time.Duration) time.Duration {
	return time.Duration(float64(rate) / 1000 * float64(elapsed))
}

// refill adds quotas to the budget, as the end of a period or a write does.
func (d *demand) refill(a providers.Account, quotas uint64) {
	quota := cpuTime(a.Limit, a.Period)
	d.budget = min(d.budget+time.Duration(min(quotas, 2))*quota, quota+a.Burst)
}

// see takes in one tick, and reports whether the instance is out of quota.
func (d *demand) see(before, now providers.Account, headroom record.Headroom) (starved bool) {
	elapsed, used := now.At.Sub(before.At), now.Used-before.Used
	d.use = smooth(d.use, usage(used, elapsed), elapsed, memory)

	// When in the tick a period ended is unknown, so half of the use is put before it.
	d.budget -= used / 2
	d.refill(now, now.Periods-before.Periods)
	if now.Limit != before.Limit {
		d.refill(now, 1)
	}
	d.budget = max(d.budget-used/2, 0)

	aim := d.use * record.Usage(headroom)
	starved = now.Limit != record.NoLimit && used > 0 && d.budget < cpuTime(now.Limit, now.Period)/10
	stalled := now.Stalled > before.Stalled && now.At.Sub(d.raised) > grace // or the raise is what ended it
	switch {
	case starved || stalled:
		d.raise(now, aim)
	case d.budget < cpuTime(d.use, Tick) && now.Limit != record.NoLimit:
		d.short = 0
		d.raise(now, aim)
	default:
		d.short = 0
		if aim > d.want*slack || (aim < d.want/slack && now.At.Sub(d.raised) > grace) {
			d.want = aim
		}
	}
	return starved
}

func (d *demand) raise(now providers.Account, aim record.Usage) {
	factor := record.Usage(firstRaise)
	if d.short++; d.short > 1 {
		factor = laterRaise
	}
	d.want, d.raised = max(record.Usage(now.Limit)*factor, aim), now.At
}

// anticipate readies the instance for the load that another has been holding back.
func (d *demand) anticipate(now providers.Account, factor float64) {
	if want := d.use * record.Usage(factor); want > d.want*slack {
		d.want, d.raised = want, now.At
	}
}
