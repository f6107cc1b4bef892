package machine

import (
	"cmp"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// node runs the workers and the sources that are on it. Between its own events
// its clock lags, until a parcel arrives or the machine stops.
type node struct {
	entry
	spec    lang.Node
	now     time.Duration
	up      bool
	cpu     cores
	workers []*Worker // those that serve
	sources []*Source
	// nextChore is the first timer that is not an arrival. Those are rare, so
	// an arrival need not look at each of them.
	nextChore time.Duration
}

func newNode(spec lang.Node) *node {
	return &node{spec: spec, cpu: cores{size: cmp.Or(spec.CPU, defaultCPU)}}
}

// vacate takes everything off the node, and says when it next fails or returns.
func (n *node) vacate(now time.Duration) (nextChange time.Duration) {
	for len(n.cpu.running) > 0 {
		n.cpu.stop(n.cpu.running[0])
	}
	n.now, n.up, n.workers, n.sources = now, true, nil, nil
	nextChange = never
	for _, outage := range cmp.Or(n.spec.Simulation, &lang.NodeSimulation{}).Outages {
		switch end := min(outage.At, never) + min(cmp.Or(outage.Length, never), never); {
		case now < outage.At:
			nextChange = min(nextChange, outage.At)
		case now < end:
			n.up, nextChange = false, min(nextChange, end)
		}
	}
	return nextChange
}

func (n *node) nextEvent() time.Duration {
	due, _ := n.nextTimer()
	if len(n.cpu.running) > 0 {
		_, wait := n.cpu.first()
		return min(due, n.now+wait)
	}
	return due
}

// runUntil carries out every event up to and including a time.
func (n *node) runUntil(end time.Duration) {
	for {
		due, source := n.nextTimer()
		if due > end {
			n.computeUntil(end)
			return
		}
		n.computeUntil(due)
		if source != nil {
			source.arrive(due)
		} else {
			n.doChores()
		}
	}
}

// computeUntil runs the threads through a stretch in which no timer is due.
func (n *node) computeUntil(end time.Duration) {
	for len(n.cpu.running) > 0 {
		thread, wait := n.cpu.first()
		if n.now+wait > end {
			n.cpu.run(end - n.now)
			break
		}
		n.cpu.run(wait)
		n.now += wait
		thread.interrupt(n.now)
	}
	n.now = end
}

// nextTimer gives the first timer, and its source if it is an arrival.
func (n *node) nextTimer() (due time.Duration, arrival *Source) {
	due = n.nextChore
	for _, source := range n.sources {
		if source.Next < due {
			due, arrival = source.Next, source
		}
	}
	return due, arrival
}

func (n *node) doChores() {
	if n.now%loadTick == 0 {
		n.retune()
		for _, worker := range n.workers {
			worker.closeSecond(n.now)
		}
	}
	for _, worker := range n.workers {
		worker.doChores(n.now)
	}
	n.scheduleChores()
}

func (n *node) scheduleChores() {
	next := n.now - n.now%loadTick + loadTick
	for _, w := range n.workers {
		next = min(next, w.PeriodEnd, w.NextPause, w.NextHousekeeping)
	}
	// A worker that has only now got ready has timers in the past.
	n.nextChore = max(next, n.now)
}

func (n *node) retune() {
	for _, source := range n.sources {
		source.retune(n.now)
	}
}
