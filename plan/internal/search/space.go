package search

import (
	"slices"

	"github.com/vrebalance/vrb/plan/internal/qos"
)

// space is the decision process: one level for each worker that has a choice.
type space struct {
	*qos.Model
	levels []int // workers, breadth first from the sources
	// options are each worker's allowed nodes, and its home, since any worker can be left alone.
	options    [][]int
	free       []bool // by worker: it is one of the levels
	neighbours [][]qos.Neighbour
	sites      [][]int // the nodes of each site that has any
	siteMates  [][]int // for each node, those of its site
}

func newSpace(m *qos.Model) *space {
	workers := len(m.Workers)
	s := &space{Model: m, options: make([][]int, workers), free: make([]bool, workers), neighbours: make([][]qos.Neighbour, workers)}
	for _, w := range m.BreadthFirst() {
		spec := m.Workers[w]
		s.options[w] = spec.Allowed
		if i, allowed := slices.BinarySearch(spec.Allowed, spec.Home); !allowed && spec.Home != qos.Nowhere {
			s.options[w] = slices.Insert(slices.Clone(spec.Allowed), i, spec.Home)
		}
		if len(s.options[w]) == 1 {
			continue
		}
		s.levels, s.neighbours[w], s.free[w] = append(s.levels, w), m.Neighbours(w), true
	}
	sites := map[int][]int{}
	for n := range m.Nodes {
		sites[m.Site(n)] = append(sites[m.Site(n)], n)
	}
	for n := range m.Nodes {
		s.siteMates = append(s.siteMates, sites[m.Site(n)])
		if s.siteMates[n][0] == n {
			s.sites = append(s.sites, s.siteMates[n])
		}
	}
	return s
}

// edgeOnly is the space without the cloud, for the workers that can do without it.
func (s *space) edgeOnly() *space {
	edge := *s
	edge.options = slices.Clone(s.options)
	for _, w := range s.levels {
		if nodes := slices.DeleteFunc(slices.Clone(s.options[w]), s.InCloud); len(nodes) > 0 {
			edge.options[w] = nodes
		}
	}
	return &edge
}

// may reports whether a worker has a choice, and a node is among its options.
func (s *space) may(w, n int) bool {
	if !s.free[w] || len(s.options[w]) == len(s.Nodes) {
		return s.free[w]
	}
	_, found := slices.BinarySearch(s.options[w], n)
	return found
}

// start makes a whole placement of one in which some workers are nowhere, or
// where they may not stay, by giving each of those in turn its best node.
func (s *space) start(from qos.Placement) qos.Placement {
	p := slices.Clone(from)
	for w, n := range p {
		if n == qos.Nowhere {
			p[w] = s.options[w][0]
		}
	}
	e := s.Evaluator(p)
	best := newIncumbent(e)
	for _, w := range s.levels {
		if _, allowed := slices.BinarySearch(s.Workers[w].Allowed, from[w]); allowed {
			continue
		}
		for _, n := range s.options[w] {
			e.Move(w, n)
			best.consider(e)
		}
		e.Move(w, best.placement[w])
	}
	return best.placement
}
