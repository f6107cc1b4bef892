package search

import "github.com/vrebalance/vrb/plan/internal/qos"

// propose makes one random change.
func (p *polisher) propose() {
	w := pick(&p.dice, p.levels)
	target := p.target(w)
	if target == p.at[w] {
		return
	}
	switch kind := p.below(20); {
	case kind < 9:
		p.squeezeIn(w, target)
	case kind < 19:
		p.moveGroup(w, target)
	default:
		p.work += len(p.levels) / workersPerMove
		p.exchange(p.at, p.at[w], target, p.move)
	}
}

// workersPerMove can be looked through in the time of one move.
const workersPerMove = 64

// target draws a node for a worker: mostly a neighbour's or one near that.
func (p *polisher) target(w int) int {
	kind, home := p.below(10), p.Workers[w].Home
	switch {
	case kind == 0 && home != qos.Nowhere && p.Weights.Reconfiguration > 0:
		return home
	case kind < 2 || len(p.neighbours[w]) == 0:
		return pick(&p.dice, p.options[w])
	case kind < 3:
		return p.at[pick(&p.dice, p.levels)]
	case kind < 4:
		// Drawn by site, since the cloud has few nodes.
		return pick(&p.dice, pick(&p.dice, p.sites))
	case kind < 5:
		return pick(&p.dice, p.siteMates[pick(&p.dice, p.neighbours[w]).In(p.at)])
	default:
		return pick(&p.dice, p.neighbours[w]).In(p.at)
	}
}

// squeezeIn moves a worker. If that overfills the node, another there makes way.
func (p *polisher) squeezeIn(w, n int) {
	if !p.may(w, n) {
		return
	}
	from, fits := p.at[w], p.e.Fits(w, n)
	other, crowded := qos.Nowhere, false
	if !fits {
		other, crowded = p.resident(n)
	}
	if p.move(w, n); !crowded {
		return
	}
	if p.below(2) == 0 {
		from = p.target(other)
	}
	if to, found := p.roomNear(p.e, &p.dice, other, from); found {
		p.move(other, to)
	}
}

// resident draws one of the workers on a node that have a choice.
func (p *polisher) resident(n int) (w int, found bool) {
	p.work += len(p.levels) / workersPerMove
	seen := 0
	for _, other := range p.levels {
		if p.at[other] == n {
			if seen++; p.below(seen) == 0 {
				w = other
			}
		}
	}
	return w, seen > 0
}

// moveGroup takes a worker to a node along with those around it, since one
// operator of a chain crosses the WAN in vain unless its neighbours follow.
// What the node has no room for spills onto others of its site.
func (p *polisher) moveGroup(w, n int) {
	homeward := n == p.Workers[w].Home && p.Weights.Reconfiguration > 0
	for _, member := range p.gather(w) {
		p.grouped[member] = false
		if home := p.Workers[member].Home; homeward && home != qos.Nowhere {
			n = home
		}
		if to, found := p.roomNear(p.e, &p.dice, member, n); found {
			p.move(member, to)
			n = to
		}
	}
}

// gather draws a connected group from the node or the site of a worker.
func (p *polisher) gather(w int) []int {
	const rarely = 40 // it may be of any size
	size, wholeSite := 2+p.below(2<<p.below(4)), p.below(2) == 0
	if p.below(rarely) == 0 {
		size, wholeSite = 2+p.below(2*len(p.levels)), true
	}
	p.group, p.grouped[w] = append(p.group[:0], w), true
	for i := 0; i < len(p.group); i++ {
		neighbours := p.neighbours[p.group[i]]
		first := p.below(len(neighbours))
		for j := range neighbours {
			other := neighbours[(first+j)%len(neighbours)].Worker
			if other < 0 || !p.free[other] || p.grouped[other] {
				continue
			}
			if p.at[other] == p.at[w] || wholeSite && p.Site(p.at[other]) == p.Site(p.at[w]) {
				if p.group, p.grouped[other] = append(p.group, other), true; len(p.group) == size {
					return p.group
				}
			}
		}
	}
	return p.group
}
