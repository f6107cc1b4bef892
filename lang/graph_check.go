package lang

import (
	"container/heap"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// checkDeadEnds finds the vertices that nothing reads. With none of those and
// no cycle, every vertex reaches a sink.
func checkDeadEnds(g Graph, m members) {
	inDoubt := func(b *schema.Block) bool { return !b.Sure("from") }
	if !m.topology.Sure("operator", "sink") || slices.ContainsFunc(slices.Concat(m.operators, m.sinks), inDoubt) {
		return
	}
	read := map[Input]bool{}
	note := func(inputs []Input) {
		for _, input := range inputs {
			read[input] = true
		}
	}
	for _, o := range g.Operators {
		note(o.From)
	}
	for _, s := range g.Sinks {
		note(s.From)
	}
	for _, b := range slices.Concat(m.sources, m.operators) {
		if !read[Input{Kind: VertexKind(b.Type), Name: b.Label}] {
			b.Log.Errorf(b.Range, "Events reach no sink",
				"Nothing reads from %s.%s. Add it to the from of a sink or an operator, or remove it.", b.Type, b.Label)
		}
	}
}

// flow puts operators, which are sorted by name, in order.
type flow struct {
	operators []Operator
	index     map[string]int
	readers   [][]int // of each operator
	waiting   []int   // how many of its inputs are not yet in order
	done      []bool
}

// inFlowOrder puts each operator after those that feed it, and rejects cycles.
// The blocks are those of the operators.
func inFlowOrder(operators []Operator, blocks []*schema.Block) (ordered []Operator) {
	f := newFlow(operators)
	var ready indexHeap
	for i, inputs := range f.waiting {
		if inputs == 0 {
			heap.Push(&ready, i)
		}
	}
	for len(ordered) < len(operators) && !blocks[0].Log.Stopped() {
		if ready.Len() == 0 {
			i, cycle := f.cycle()
			blocks[i].Reject("from", "Cycle in the dataflow", "Events would go round %s. Remove one of these streams.", strings.Join(cycle, " -> "))
			heap.Push(&ready, i)
		}
		i := heap.Pop(&ready).(int)
		ordered, f.done[i] = append(ordered, operators[i]), true
		for _, reader := range f.readers[i] {
			if f.waiting[reader]--; f.waiting[reader] == 0 && !f.done[reader] {
				heap.Push(&ready, reader)
			}
		}
	}
	return ordered
}

func newFlow(operators []Operator) *flow {
	n := len(operators)
	f := &flow{operators: operators, index: make(map[string]int, n), readers: make([][]int, n), waiting: make([]int, n), done: make([]bool, n)}
	for i, o := range operators {
		f.index[o.Name] = i
	}
	for i := range operators {
		for feeder := range f.feeders(i) {
			f.readers[feeder] = append(f.readers[feeder], i)
			f.waiting[i]++
		}
	}
	return f
}

// feeders gives the operators that one reads, and that are not yet in order.
func (f *flow) feeders(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, input := range f.operators[i].From {
			if feeder, known := f.index[input.Name]; known && input.Kind == OperatorVertex && !f.done[feeder] && !yield(feeder) {
				return
			}
		}
	}
}

// cycle walks upstream until it meets an operator again, and gives that one
// and the names on the way round.
func (f *flow) cycle() (start int, names []string) {
	var path []string
	step := map[int]int{}
	for i := slices.Index(f.done, false); ; {
		if first, met := step[i]; met {
			names = slices.Concat(path[first:], path[first:first+1])
			slices.Reverse(names)
			return i, names
		}
		step[i], path = len(path), append(path, f.operators[i].Name)
		for i = range f.feeders(i) {
			break
		}
	}
}

// indexHeap gives the least first.
type indexHeap struct{ sort.IntSlice }

func (h *indexHeap) Push(i any) { h.IntSlice = append(h.IntSlice, i.(int)) }

func (h *indexHeap) Pop() any {
	last := h.IntSlice[h.Len()-1]
	h.IntSlice = h.IntSlice[:h.Len()-1]
	return last
}
