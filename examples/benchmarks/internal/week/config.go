package week

import (
	"strconv"
	"time"

	"github.com/vrebalance/vrb/lang"
)

const (
	topologyName = "app"
	nodeName     = "node"
	// nodeCPU is more than any week's limits come to, so only they hold a worker back.
	nodeCPU lang.Millicores = 64_000

	// sideShare of the events leave by a side branch, too few to decide a p95.
	sideShare = 0.01
	// aggregateShare of a worker's work is done in lumps, if it has a window aside.
	aggregateShare = 0.25
)

// Visible is the configuration that a planner may see: the workers and the SLO.
func (w *Week) Visible() *lang.Config {
	topology := lang.Topology{Name: topologyName, SLO: lang.SLO{Latency: w.SLO, Percentile: 95, Budget: budget}}
	for _, k := range w.Workers {
		id := lang.WorkerID{Topology: topologyName, Worker: k.Name}
		topology.Workers = append(topology.Workers, lang.Worker{ID: id, Node: nodeName, Target: lang.Target{Name: k.Name}})
	}
	return &lang.Config{
		Nodes:      []lang.Node{{Name: nodeName, CPU: nodeCPU, Speed: 1, Overcommit: 1}},
		Topologies: []lang.Topology{topology},
		Quotas:     lang.DefaultQuotas(),
	}
}

// config is the truth about one minute.
func (w *Week) config(minute int, e era) *lang.Config {
	config := w.Visible()
	config.Nodes[0].Runtime = &lang.Runtime{Kind: lang.Simulator, Seed: w.Seed}
	t := &config.Topologies[0]
	t.Simulation = lang.TopologySimulation{Batch: w.Batch, Delay: w.Delay, Drift: w.Drift, Load: lang.Load{Shape: lang.SteadyLoad}}
	g := graph{&t.Graph}
	g.Sources = []lang.Source{{Name: "in", Node: nodeName, Rate: w.Rate * lang.Rate(w.Load[minute])}}
	var first lang.Input
	last := lang.Input{Kind: lang.SourceVertex, Name: "in"}
	for i, k := range w.Workers {
		t.Workers[i].Simulation = k.base
		t.Workers[i].Simulation.Overhead += lang.Millicores(k.overhead[minute])
		cost := k.busy * k.factor(minute, e) / float64(w.Rate) * float64(time.Millisecond)
		if k.Side {
			g.drain(g.addWorker(k, first, cost, w.Batch), sideShare)
			continue
		}
		if last = g.addWorker(k, last, cost, w.Batch); i == 0 {
			first = last
		}
	}
	g.Sinks = append(g.Sinks, lang.Sink{Name: "out", Node: nodeName, From: []lang.Input{last}})
	return config
}

type graph struct{ *lang.Graph }

// addWorker spreads the cost of an event, in nanoseconds, over a worker's operators.
func (g graph) addWorker(k Worker, from lang.Input, cost float64, batch int) (out lang.Input) {
	if k.window.aside {
		g.drain(g.add(k, g.add(k, from, 0, k.window.batches*batch), cost*aggregateShare, 0), sideShare)
		cost *= 1 - aggregateShare
	}
	for i := range k.operators {
		window := 0
		if i == 0 && !k.window.aside {
			window = k.window.batches * batch
		}
		from = g.add(k, from, cost/float64(k.operators), window)
	}
	return from
}

func (g graph) add(k Worker, from lang.Input, cost float64, window int) lang.Input {
	name := "o" + strconv.Itoa(len(g.Operators))
	g.Operators = append(g.Operators, lang.Operator{
		Name: name, Worker: k.Name, From: []lang.Input{from}, Cost: time.Duration(cost), Selectivity: 1, SizeRatio: 1, Window: window,
	})
	return lang.Input{Kind: lang.OperatorVertex, Name: name}
}

// drain delivers a share of the output of the operator that was added last.
func (g graph) drain(last lang.Input, share float64) {
	g.Operators[len(g.Operators)-1].Selectivity = share
	g.Sinks = append(g.Sinks, lang.Sink{Name: "after-" + last.Name, Node: nodeName, From: []lang.Input{last}})
}
