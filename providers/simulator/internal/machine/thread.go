package machine

import "time"

// Job is the work that a thread has in hand.
type Job struct {
	Busy bool
	Left time.Duration // of CPU time
}

// Thread uses at most one core, and only while its worker may run.
type Thread struct {
	Job

	worker   *Worker
	operator *Operator // nil for a worker's collector and housekeeper
	running  bool

	// These two hold while it runs on a crowded node.
	claim int64
	pace  float64 // the share of a core that it gets
}

// interrupt deals with a thread that has finished its job or run out of quota.
func (t *Thread) interrupt(now time.Duration) {
	switch {
	case t.Left > 0:
		t.worker.exhaust(now)
	case t.operator != nil:
		t.operator.finish(now)
		t.worker.rest()
	default:
		t.Busy = false
		t.worker.reschedule()
		t.worker.rest()
	}
}

// reschedule puts the thread on the cores, or takes it off, as its state asks.
func (t *Thread) reschedule() {
	w := t.worker
	mayRun := t.Busy && w.serving && !w.Throttled && (!w.Collector.Busy || t == &w.Collector)
	if mayRun == t.running {
		return
	}
	if mayRun {
		w.node.cpu.start(t)
	} else {
		w.node.cpu.stop(t)
	}
}

// duration converts nanoseconds, which absurd costs or rates could overflow.
func duration(nanoseconds float64) time.Duration {
	if nanoseconds < float64(never/2) {
		return time.Duration(nanoseconds)
	}
	return never / 2
}
