package simulator_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// crowd has workers with so many threads each, all with more work than a core can do.
func crowd(cpu lang.Millicores, threads ...int) *lang.Config {
	config := chain(2000, make([]time.Duration, len(threads))...)
	config.Nodes[0].CPU = cpu
	graph := &config.Topologies[0].Graph
	model := graph.Operators[0]
	graph.Operators, graph.Sinks[0].From = nil, nil
	for worker, count := range threads {
		for thread := range count {
			o := model
			o.Name, o.Worker, o.Cost = fmt.Sprint(worker, "-", thread), workerID(worker).Worker, 900*us
			graph.Operators = append(graph.Operators, o)
			graph.Sinks[0].From = append(graph.Sinks[0].From, lang.Input{Kind: lang.OperatorVertex, Name: o.Name})
		}
	}
	return config
}

func TestACrowdedNodeIsSharedByWorkerAndNotByThread(t *testing.T) {
	for name, c := range map[string]struct {
		cpu     lang.Millicores
		threads []int
		want    []float64
	}{
		"more threads earn no more":  {cpu: 1000, threads: []int{1, 3}, want: []float64{500, 500}},
		"a thread has only one core": {cpu: 3000, threads: []int{1, 3}, want: []float64{1000, 2000}},
		"part of a core":             {cpu: 600, threads: []int{1, 2}, want: []float64{300, 300}},
	} {
		r := start(t, crowd(c.cpu, c.threads...))
		r.wait(time.Second)
		for worker, want := range c.want {
			near(t, fmt.Sprint(name, ": use of worker ", worker), r.observe(worker, 10*time.Second).Usage, want, 0.001)
		}
	}
}

func BenchmarkMinuteOfACrowdedNode(b *testing.B) {
	config := lifelike(chain(1667, 150*us, 200*us, 180*us), 420)
	config.Nodes[0].CPU = 1200
	r := start(b, config)
	for b.Loop() {
		check(b, r.Sleep(b.Context(), time.Minute))
	}
}
