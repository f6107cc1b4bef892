package machine

import (
	"time"

	"github.com/vrebalance/vrb/lang"
)

// cores runs the threads of a node: each at the pace of a whole core while there
// are enough, and otherwise at the pace that its worker's weight earns it.
type cores struct {
	size    lang.Millicores
	running []*Thread
	divided bool // whether each running thread's pace is up to date
}

// count takes part of a core for a slow one.
func (c *cores) count() int { return int((c.size + 999) / 1000) }

func (c *cores) crowded() bool { return 1000*lang.Millicores(len(c.running)) > c.size }

func (c *cores) start(t *Thread) {
	t.running, c.divided = true, false
	t.worker.running++
	c.running = append(c.running, t)
}

func (c *cores) stop(t *Thread) {
	t.running, c.divided = false, false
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
// budget, and how long that takes.
func (c *cores) first() (first *Thread, wait time.Duration) {
	crowded := c.crowded()
	if crowded && !c.divided {
		c.divide()
	}
	wait = never
	for _, t := range c.running {
		runway := min(t.Left, t.worker.budgetPerThread())
		if crowded {
			runway = nearest(float64(runway) / t.pace)
		}
		if runway < wait {
			first, wait = t, runway
		}
	}
	return first, wait
}

// run lets at most the time that first has just given pass.
func (c *cores) run(wall time.Duration) {
	crowded := c.crowded()
	for _, t := range c.running {
		cpu := wall
		if crowded {
			cpu = nearest(float64(wall) * t.pace)
		}
		t.Left -= cpu
		t.worker.Spent += cpu
	}
}

// nearest rounds, so that CPU time turned into real time and back is exactly what it was.
func nearest(nanoseconds float64) time.Duration { return duration(nanoseconds + 0.5) }

// divide shares the cores between workers by weight, and a worker's share equally
// between its threads. What a thread cannot use, beyond one core, goes to the rest.
func (c *cores) divide() {
	c.divided = true
	var claims int64
	for _, t := range c.running {
		t.pace, t.claim = 0, t.worker.claimPerThread()
		claims += t.claim
	}
	for spare, settled := float64(c.size)/1000, false; !settled; {
		pacePerClaim := spare / float64(claims)
		settled = true
		for _, t := range c.running {
			if t.pace == 1 {
				continue
			}
			if t.pace = min(pacePerClaim*float64(t.claim), 1); t.pace == 1 {
				spare, claims, settled = spare-1, claims-t.claim, false
			}
		}
	}
}
