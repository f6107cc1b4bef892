package main

import (
	"context"
	"errors"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

const node = "node"

// simulate runs a trial with the given cost of a batch, by job and worker.
func simulate(ctx context.Context, t trial, costs [][]time.Duration, seed uint64) ([]outcome, error) {
	config, due := describe(t, costs, seed)
	world, err := simulator.NewScripted(config, due)
	if err != nil {
		return nil, err
	}
	models := make([]*model, len(t.jobs))
	for i, j := range t.jobs {
		if models[i], err = newModel(ctx, world, j, t.burst); err != nil {
			return nil, err
		}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if t.rewrite {
		defer world.Every(rewriteEvery, func() {
			for _, m := range models {
				if err := m.writeLimits(ctx); err != nil {
					fail(err)
				}
			}
		})()
	}
	if world.Sleep(ctx, t.length) != nil {
		return nil, context.Cause(ctx)
	}
	outcomes := make([]outcome, len(models))
	for i, m := range models {
		if outcomes[i], err = m.outcome(ctx, t.length); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// describe gives the workers no overhead, pauses or drift, and a batch one event.
func describe(t trial, costs [][]time.Duration, seed uint64) (*lang.Config, map[string][]time.Duration) {
	config := &lang.Config{Nodes: []lang.Node{{
		Name: node, CPU: 1000 * lang.Millicores(t.cores), Speed: 1, Runtime: &lang.Runtime{Kind: lang.Simulator, Seed: seed},
	}}}
	due := map[string][]time.Duration{}
	for n, j := range t.jobs {
		topology := lang.Topology{Name: j.name, SLO: lang.SLO{Latency: lateAfter, Percentile: 95}}
		topology.Simulation = lang.TopologySimulation{Batch: 1, Load: lang.Load{Shape: lang.SteadyLoad}}
		topology.Graph.Sources = []lang.Source{{Name: "in"}}
		from := []lang.Input{{Kind: lang.SourceVertex, Name: "in"}}
		for i, cost := range costs[n] {
			name := j.worker(i)
			topology.Workers = append(topology.Workers, lang.Worker{ID: lang.WorkerID{Topology: j.name, Worker: name}, Node: node, Target: target(name)})
			topology.Graph.Operators = append(topology.Graph.Operators, lang.Operator{Name: name, Worker: name, From: from, Cost: cost, Selectivity: 1, SizeRatio: 1})
			from = []lang.Input{{Kind: lang.OperatorVertex, Name: name}}
		}
		topology.Graph.Sinks = []lang.Sink{{Name: "out", From: from}}
		config.Topologies, due[j.name] = append(config.Topologies, topology), j.due
	}
	return config, due
}

func target(worker string) lang.Target { return lang.Target{Kind: lang.Container, Name: worker} }

type simulatedRuntime interface {
	providers.Lender
	providers.Weigher
}

// model is one job in the simulator, reached as vrb would reach it.
type model struct {
	job
	runtime   simulatedRuntime
	instances []record.Instance
	meter     providers.Meter
	referee   *simulator.Referee
}

func newModel(ctx context.Context, world *simulator.World, j job, burst bool) (*model, error) {
	m := &model{job: j, runtime: world.Runtime(node).(simulatedRuntime), meter: world.Meter(j.name), referee: world.Referee(j.name)}
	for i := range j.costs {
		readings, err := m.runtime.Read(ctx, []lang.Target{target(j.worker(i))})
		if err != nil {
			return nil, err
		}
		instance := readings[0].Instances[0].Instance
		if err := m.runtime.SetWeight(ctx, instance, record.Weighting{Weight: record.Weight(j.weight)}); err != nil {
			return nil, err
		}
		m.instances = append(m.instances, instance)
	}
	if err := m.writeLimits(ctx); err != nil {
		return nil, err
	}
	if burst { // which a poll sets
		if _, err := m.poll(ctx); err != nil {
			return nil, err
		}
	}
	// The first readings only start the counts.
	_, measured := m.meter.Measure(ctx)
	_, judged := m.referee.Judge()
	return m, errors.Join(measured, judged)
}

func (m *model) writeLimits(ctx context.Context) (err error) {
	for i, instance := range m.instances {
		err = errors.Join(err, m.runtime.SetLimit(ctx, instance, record.Limit(m.limit(i))))
	}
	return err
}

func (m *model) poll(ctx context.Context) (workers []cgroup.Counters, err error) {
	for _, instance := range m.instances {
		loan, err := m.runtime.OpenLoan(ctx, instance)
		if err != nil {
			return nil, err
		}
		a, err := loan.Poll()
		if err != nil {
			return nil, err
		}
		workers = append(workers, cgroup.Counters{Used: a.Used, Stalled: a.Stalled, Periods: int64(a.Periods), Throttled: int64(a.ThrottledPeriods)})
	}
	return workers, nil
}

func (m *model) outcome(ctx context.Context, length time.Duration) (outcome, error) {
	workers, polled := m.poll(ctx)
	traffic, measured := m.meter.Measure(ctx)
	verdict, judged := m.referee.Judge()
	p95 := time.Duration(float64(traffic.Latency.Value) * float64(time.Millisecond))
	return outcome{length: length, workers: workers, late: float64(verdict.Late), p95: p95}, errors.Join(polled, measured, judged)
}
