package loop

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// The constants of Autothrottle's published implementation.
const (
	window      = 10 // periods from one decision to the next
	usesKept    = 50 // periods
	tolerance   = 3  // times the target, above which throttling is too much
	firstMargin = 3  // standard deviations
	leastCut    = 0.1
	mostCut     = 0.5
)

// Autothrottle is that system's per-service loop, with a fixed target for the
// share of periods that are throttled. It looks every period, decides every
// tenth, and undoes a bad cut at once.
func Autothrottle(target float64) Rule {
	return Rule{Every: cgroup.Period, Next: eachAlone(func() func(Tick) cgroup.Millicores {
		return (&captain{target: target, margin: firstMargin, uses: make([]float64, usesKept)}).next
	})}
}

// captain is Autothrottle's name for the controller of one service.
type captain struct {
	target, margin float64
	uses           []float64
	ticks          int
	throttled      float64           // the share of this window, so far
	cut            cgroup.Millicores // by the last decision, unless undone
}

func (c *captain) next(t Tick) cgroup.Millicores {
	c.uses = append(c.uses[1:], float64(t.Use))
	c.throttled += float64(t.Throttled) / window
	limit := t.Limit
	if c.cut > 0 && c.throttled > tolerance*c.target {
		limit += 2 * c.cut
		c.margin += c.throttled - c.target
		c.throttled, c.cut = 0, 0
	}
	if c.ticks++; c.ticks%window != 0 {
		return limit
	}
	return c.decide(limit)
}

func (c *captain) decide(limit cgroup.Millicores) cgroup.Millicores {
	excess := c.throttled - tolerance*c.target
	c.margin = max(c.margin+c.throttled-c.target, 0)
	c.throttled, c.cut = 0, 0
	if excess > 0 {
		return limit * cgroup.Millicores(1+excess)
	}
	wanted := cgroup.Millicores(slices.Max(c.uses) + c.margin*stat.StdDev(c.uses, nil))
	if wanted <= (1-leastCut)*limit {
		c.cut = min(limit-wanted, mostCut*limit)
	}
	return limit - c.cut
}
