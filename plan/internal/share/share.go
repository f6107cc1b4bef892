// Package share divides a node's CPU among the workers on it.
package share

import (
	"cmp"
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// Claim is what one worker asks for. Amounts are for each replica.
type Claim struct {
	Replicas  int
	Priority  int
	Exploring bool

	Floor    lang.Millicores // a pinned limit or a minimum, which is always given
	Kept     lang.Millicores // what it must not lose just now, for want of knowledge
	Held     lang.Millicores // the same, but with no right to a share on top
	Demand   lang.Millicores // what it will use
	Defended lang.Millicores // what it has, and needs more than others need headroom
	Want     lang.Millicores // demand and headroom
	Current  lang.Millicores
}

// Divide gives each claim a limit. Floors come first, then priorities from the
// highest. Within one, all get their demand before any gets headroom. That goes
// first to those who defend it, then to settled workers, then to exploring
// ones. What does not fit is shared in proportion, in whole steps.
//
// The limits pass the capacity only if floors and kept limits force them to.
func Divide(capacity, step lang.Millicores, claims []Claim) []lang.Millicores {
	claims = slices.Clone(claims)
	for {
		// What is held counts only where a share falls below it, so that a division
		// is the same again once the limits that it gave are the ones held.
		limits, settled := divide(capacity, step, claims), true
		for i, c := range claims {
			if limits[i] < c.Held {
				claims[i], settled = Claim{Replicas: c.Replicas, Floor: c.Floor, Kept: c.Held}, false
			}
		}
		if settled {
			return limits
		}
	}
}

func divide(capacity, step lang.Millicores, claims []Claim) []lang.Millicores {
	d := division{claims: claims, step: step, limits: make([]lang.Millicores, len(claims)), free: capacity}
	var kept, standing lang.Millicores
	var priorities []int
	for i, c := range claims {
		d.limits[i] = max(c.Floor, c.Kept)
		d.free -= c.times(d.limits[i])
		kept += c.times(d.limits[i] - c.Floor)
		standing += c.times(max(min(c.Current, c.Want)-d.limits[i], 0))
		priorities = append(priorities, c.Priority)
	}
	// On a node that is overfull already, starving a worker of known needs for
	// the sake of one of unknown needs would only cause an outage.
	d.free = max(d.free, min(standing, d.free+kept), 0)

	slices.Sort(priorities)
	for _, priority := range slices.Backward(slices.Compact(priorities)) {
		d.fill(priority, func(c Claim) lang.Millicores { return min(c.Demand.RoundUp(step), c.Want) })
		d.fill(priority, func(c Claim) lang.Millicores { return min(c.Defended, c.Want) })
		d.fill(priority, func(c Claim) lang.Millicores {
			if c.Exploring {
				return 0
			}
			return c.Want
		})
		d.fill(priority, func(c Claim) lang.Millicores { return c.Want })
	}
	return d.limits
}

func (c Claim) times(each lang.Millicores) lang.Millicores { return each * lang.Millicores(c.Replicas) }

type division struct {
	claims     []Claim
	limits     []lang.Millicores
	free, step lang.Millicores
}

// fill raises the limits of one priority toward a goal, as far as the free CPU goes.
func (d *division) fill(priority int, goal func(Claim) lang.Millicores) {
	type gap struct {
		claim int
		goal  lang.Millicores
		owed  float64 // its exact share, which whole steps fall short of
	}
	var gaps []gap
	var need lang.Millicores
	for i, c := range d.claims {
		if c.Priority == priority && goal(c) > d.limits[i] {
			gaps = append(gaps, gap{claim: i, goal: goal(c)})
			need += c.times(goal(c) - d.limits[i])
		}
	}
	if need <= d.free {
		for _, g := range gaps {
			d.raise(g.claim, g.goal)
		}
		return
	}
	part := float64(d.free) / float64(need)
	for i, g := range gaps {
		exact := float64(d.limits[g.claim]) + part*float64(g.goal-d.limits[g.claim])
		d.raise(g.claim, lang.Millicores(exact).RoundDown(d.step))
		gaps[i].owed = exact - float64(d.limits[g.claim])
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.owed, a.owed) })
	for _, g := range gaps {
		d.raise(g.claim, min((d.limits[g.claim]+1).RoundUp(d.step), g.goal))
	}
}

// raise lifts one limit, if there is room.
func (d *division) raise(claim int, limit lang.Millicores) {
	if cost := d.claims[claim].times(limit - d.limits[claim]); cost > 0 && cost <= d.free {
		d.limits[claim], d.free = limit, d.free-cost
	}
}

// Total is what some limits come to.
func Total(limits []lang.Millicores) (sum lang.Millicores) {
	for _, limit := range limits {
		sum += limit
	}
	return sum
}
