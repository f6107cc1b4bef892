package simulator_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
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

func (r rig) weigh(worker int, weight record.Weight) error {
	return r.Runtime("n").(providers.Weigher).SetWeight(r.Context(), r.read(worker).Instance, record.Weighting{Weight: weight})
}

func TestACrowdedNodeIsSharedByWeightAndNotByThread(t *testing.T) {
	for name, c := range map[string]struct {
		cpu     lang.Millicores
		threads []int
		weights []record.Weight
		want    []float64
	}{
		"more threads earn no more":  {cpu: 1000, threads: []int{1, 3}, want: []float64{500, 500}},
		"a thread has only one core": {cpu: 3000, threads: []int{1, 3}, want: []float64{1000, 2000}},
		"part of a core":             {cpu: 600, threads: []int{1, 2}, want: []float64{300, 300}},
		"by weight":                  {cpu: 1000, threads: []int{2, 1}, weights: []record.Weight{100, 300}, want: []float64{250, 750}},
		"the widest weights":         {cpu: 1000, threads: []int{1, 1}, weights: []record.Weight{1, 10_000}, want: []float64{0.1, 999.9}},
		"what one cannot use fills up the next": {
			cpu: 3000, threads: []int{1, 1, 2, 1}, weights: []record.Weight{9000, 700, 300, 100}, want: []float64{1000, 1000, 750, 250},
		},
	} {
		r := start(t, crowd(c.cpu, c.threads...))
		r.wait(time.Second)
		for worker, weight := range c.weights {
			check(t, r.weigh(worker, weight))
		}
		for worker, want := range c.want {
			near(t, fmt.Sprint(name, ": use of worker ", worker), r.observe(worker, 10*time.Second).Usage, want, 0.001)
		}
	}
}

func TestAWeightDoesNotLiftALimit(t *testing.T) {
	r := start(t, crowd(1000, 1, 1))
	check(t, r.weigh(0, record.MostWeight))
	r.limit(0, 200)
	near(t, "use of the favoured worker", r.observe(0, time.Minute).Usage, 200, 0.005)
	near(t, "use of the other", r.observe(1, time.Minute).Usage, 800, 0.005)
}

func TestAWeightLastsThroughCommandsRestartsAndMoves(t *testing.T) {
	path := worldPath(t)
	watch := open(t, path, stateful())
	equal(t, "first weight", watch.read(0).Weighting.Weight, record.DefaultWeight)
	watch.wait(time.Second)
	check(t, open(t, path, stateful()).weigh(0, 700))
	check(t, watch.Restart(workerID(0)))
	for _, bad := range []record.Weight{0, record.MostWeight + 1} {
		if watch.weigh(0, bad) == nil {
			t.Errorf("a weight of %d was taken", bad)
		}
	}
	next := open(t, path, stateful())
	move, _ := next.prepare()
	next.startCopy(move, "c")
	equal(t, "weight of the copy", next.readOn(0, "c").Instances[0].Weighting.Weight, 700)
}

func BenchmarkMinuteOfACrowdedNode(b *testing.B) {
	config := lifelike(chain(1667, 150*us, 200*us, 180*us), 420)
	config.Nodes[0].CPU = 1200
	r := start(b, config)
	for b.Loop() {
		check(b, r.Sleep(b.Context(), time.Minute))
	}
}
