package machine

import "time"

// Charge is what a worker costs, in millicore-seconds. Frequent writes of a quota
// give CPU that no limit shows, so each second costs the larger of limit and use.
type Charge struct {
	Settled float64 // for the seconds that have ended

	// These two are for this second, up to At.
	Allowed float64
	Used    float64

	At      time.Duration
	Counter time.Duration // the worker's CPU time then
}

// Charged is what the copy has cost since it was made.
func (w *Worker) Charged() float64 { return w.chargeAt(w.machine.Now).total() }

func (c Charge) total() float64 { return c.Settled + max(c.Allowed, c.Used) }

func (w *Worker) chargeAt(now time.Duration) Charge {
	c := w.Charge
	c.Allowed += float64(w.Enforced().Or(w.node.cpu.size)) * (now - c.At).Seconds()
	c.Used += 1000 * (w.Used() - c.Counter).Seconds()
	c.At, c.Counter = now, w.Used()
	return c
}

// accrue must come before a change to the limit, and before a restart.
func (w *Worker) accrue(now time.Duration) { w.Charge = w.chargeAt(now) }

func (w *Worker) closeSecond(now time.Duration) {
	w.Charge = Charge{Settled: w.chargeAt(now).total(), At: now, Counter: w.Used()}
}
