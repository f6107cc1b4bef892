package search

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/qos"
)

// guided is UCT with fewer actions and better roll-outs.
type guided struct {
	*tree
	classes []int
}

// classes gives interchangeable nodes the same number: those of one site and
// size that the same workers may use, and to which nothing is tied.
func (s *space) classes() []int {
	type kind struct {
		site, tied    int
		cpu, reserved lang.Millicores
		memory        lang.Bytes
		speed         float64
		users         uint64 // a hash
	}
	kinds := make([]kind, len(s.Nodes))
	for n, node := range s.Nodes {
		kinds[n] = kind{site: s.Site(n), tied: qos.Nowhere, cpu: node.CPU, reserved: node.Reserved, memory: node.Memory, speed: node.Speed}
	}
	for _, n := range s.Anchors() {
		kinds[n].tied = n
	}
	d := newDice(0, 0)
	for w, options := range s.options {
		mark := d.pcg.Uint64()
		for _, n := range options {
			kinds[n].users += mark
		}
		if home := s.Workers[w].Home; home != qos.Nowhere && s.Weights.Reconfiguration > 0 {
			kinds[home].tied = home
		}
	}
	classes, first := make([]int, len(kinds)), map[kind]int{}
	for n, k := range kinds {
		if _, seen := first[k]; !seen {
			first[k] = n
		}
		classes[n] = first[k]
	}
	return classes
}

// actions has one node for all that are interchangeable and still unused.
func (g guided) actions(level int) (actions []int) {
	used, offered := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for _, b := range g.path {
		used[b.node] = true
	}
	for _, n := range g.options[g.levels[level]] {
		if used[n] || !offered[g.classes[n]] {
			actions = append(actions, n)
			offered[g.classes[n]] = offered[g.classes[n]] || !used[n]
		}
	}
	return slices.Clip(actions)
}

func (g guided) grow(iterations int) {
	for range iterations {
		g.descend(g.actions, g.e.Move)
		g.best.consider(g.e)
		g.rollOut()
		cost := g.e.Cost()
		g.best.offer(g.e.Placement(), cost)
		// A logarithm makes the reward a share of the score, whatever its size.
		g.backUp(-math.Log(max(cost.Score, smallestScore)) - math.Log1p(breach(cost)))
	}
}

// rollOut leaves each remaining worker where it is, or sends it toward a
// neighbour. How restless they are differs from one roll-out to the next.
func (g guided) rollOut() {
	restless, reach := 1.5*g.uniform(), 1+g.below(4)
	for _, w := range g.levels[len(g.path):] {
		at := g.e.Placement()
		if g.uniform() > restless && g.e.Fits(w, at[w]) {
			continue
		}
		target := pick(&g.dice, g.options[w])
		if len(g.neighbours[w]) > 0 {
			// The first neighbours are those upstream, which have had their turn.
			target = g.neighbours[w][min(g.below(len(g.neighbours[w])), g.below(reach))].In(at)
		}
		if n, found := g.roomNear(g.e, &g.dice, w, target); found {
			g.e.Move(w, n)
		}
	}
}

// roomNear looks for a node that has room for a worker: a given one, or else a few of its site.
func (s *space) roomNear(e *qos.Evaluator, d *dice, w, n int) (node int, found bool) {
	const tries = 6
	for range tries {
		if s.may(w, n) && e.Fits(w, n) {
			return n, true
		}
		n = pick(d, s.siteMates[n])
	}
	return 0, false
}
