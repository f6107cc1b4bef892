package machine

import (
	"time"

	"github.com/vrebalance/vrb/lang"
)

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
}

// cores shares a node equally between the threads that can run.
type cores struct {
	size    lang.Millicores
	running []*Thread
}

// count takes part of a core for a slow one.
func (c *cores) count() int { return int((c.size + 999) / 1000) }

func (c *cores) start(t *Thread) {
	t.running = true
	t.worker.running++
	c.running = append(c.running, t)
}

func (c *cores) stop(t *Thread) {
	t.running = false
	t.worker.running--
	last := len(c.running) - 1
	for i, other := range c.running[:last] {
		if other == t {
			c.running[i] = c.running[last]
		}
	}
	c.running = c.running[:last]
}

// first gives the thread that will next finish its job or exhaust its worker's
// quota, and the CPU time that it takes to get there.
func (c *cores) first() (first *Thread, need time.Duration) {
	need = never
	for _, t := range c.running {
		if runway := min(t.Left, t.worker.budgetPerThread()); runway < need {
			first, need = t, runway
		}
	}
	return first, need
}

// burn gives every running thread the same CPU time.
func (c *cores) burn(cpu time.Duration) {
	for _, t := range c.running {
		t.Left -= cpu
		t.worker.Spent += cpu
	}
}

// demand is what the running threads would use of a node without end.
func (c *cores) demand() lang.Millicores { return 1000 * lang.Millicores(len(c.running)) }

// wallTime is how long each running thread takes to get some CPU time.
func (c *cores) wallTime(cpu time.Duration) time.Duration {
	if c.demand() <= c.size {
		return cpu
	}
	return duration(float64(cpu) * float64(c.demand()) / float64(c.size))
}

// cpuTime is the inverse of wallTime.
func (c *cores) cpuTime(wall time.Duration) time.Duration {
	if c.demand() <= c.size {
		return wall
	}
	return duration(float64(wall) * float64(c.size) / float64(c.demand()))
}

// interrupt deals with a thread that has finished its job or run out of quota.
func (t *Thread) interrupt(now time.Duration) {
	switch {
	case t.Left > 0:
		t.worker.throttle(now)
	case t.operator != nil:
		t.operator.finish(now)
	default:
		t.Busy = false
		t.worker.reschedule()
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
