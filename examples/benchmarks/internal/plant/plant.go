// Package plant runs simulated topologies and keeps a record of each interval.
//
// It reads the simulator itself, so no score depends on what the controller
// under test believes or reports.
package plant

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// Plant is a world with one node. Time must pass through its Sleep, which makes
// it a [providers.Clock]. It is not safe for concurrent use.
type Plant struct {
	// Visible is the configuration less all that only the simulator may know.
	Visible *lang.Config
	Flows   []*Flow // one for each topology

	world    *simulator.World
	host     record.Host
	progress func()
	began    time.Time // the interval in hand
	inForce  plan.Plan
}

// New deploys a configuration. It calls progress after each interval.
func New(ctx context.Context, config *lang.Config, progress func()) (*Plant, error) {
	if len(config.Nodes) != 1 {
		return nil, errors.New("a scenario must have one node")
	}
	world, err := simulator.New(config)
	if err != nil {
		return nil, err
	}
	p := &Plant{Visible: visible(config), world: world, progress: progress, began: world.Now()}
	if p.host, err = p.Runtime().Host(ctx); err != nil {
		return nil, err
	}
	for _, topology := range p.Visible.Topologies {
		flow, err := p.newFlow(ctx, topology)
		if err != nil {
			return nil, err
		}
		p.Flows = append(p.Flows, flow)
	}
	return p, nil
}

func visible(config *lang.Config) *lang.Config {
	shown := *config
	shown.Topologies = slices.Clone(config.Topologies)
	for i := range shown.Topologies {
		topology := &shown.Topologies[i]
		topology.Graph, topology.Simulation, topology.Workers = lang.Graph{}, lang.TopologySimulation{}, slices.Clone(topology.Workers)
		for j := range topology.Workers {
			topology.Workers[j].Simulation = lang.WorkerSimulation{}
		}
	}
	return &shown
}

// Runtime is the node's.
func (p *Plant) Runtime() providers.Runtime { return p.world.Runtime(p.Visible.Nodes[0].Name) }

// Meter gives a new meter for a topology.
func (p *Plant) Meter(topology string) providers.Meter { return p.world.Meter(topology) }

// Note keeps a plan beside the intervals that follow it.
func (p *Plant) Note(made plan.Plan) { p.inForce = made }

// Now is the simulated time.
func (p *Plant) Now() time.Time { return p.world.Now() }

// Sleep lets time pass, and records each interval that ends meanwhile.
func (p *Plant) Sleep(ctx context.Context, d time.Duration) error {
	for d > 0 {
		left := p.began.Add(p.Visible.Quotas.Interval).Sub(p.Now())
		if err := p.run(ctx, min(d, left)); err != nil {
			return err
		}
		if d >= left {
			if err := p.endInterval(ctx); err != nil {
				return err
			}
		}
		d -= left
	}
	return ctx.Err()
}

// run sums the base limits by the second, since a controller may change them
// within an interval. No limit counts as the whole node.
func (p *Plant) run(ctx context.Context, d time.Duration) error {
	for _, flow := range p.Flows {
		workers, err := p.Read(ctx, flow.Topology.Workers...)
		if err != nil {
			return err
		}
		for i, worker := range workers {
			flow.bases[i] += float64(worker.Limit.Or(p.host.CPU)) * d.Seconds()
		}
	}
	return p.world.Sleep(ctx, d)
}

// Every implements [providers.Metronome].
func (p *Plant) Every(period time.Duration, do func()) (stop func()) {
	return p.world.Every(period, do)
}

// SetLimit is for a controller that has no runtime of its own.
func (p *Plant) SetLimit(ctx context.Context, id lang.WorkerID, limit record.Limit) error {
	worker, _ := p.Visible.Worker(id)
	instances, err := p.Read(ctx, worker)
	if err != nil {
		return err
	}
	return p.Runtime().SetLimit(ctx, instances[0].Instance, limit)
}

// Restart starts a worker again, cold.
func (p *Plant) Restart(id lang.WorkerID) error { return p.world.Restart(id) }

// Read gives each worker's only instance.
func (p *Plant) Read(ctx context.Context, workers ...lang.Worker) ([]providers.InstanceReading, error) {
	targets := make([]lang.Target, len(workers))
	for i, worker := range workers {
		targets[i] = worker.Target
	}
	readings, err := p.Runtime().Read(ctx, targets)
	if err != nil {
		return nil, err
	}
	instances := make([]providers.InstanceReading, len(readings))
	for i, reading := range readings {
		if reading.Err != nil {
			return nil, reading.Err
		}
		instances[i] = reading.Instances[0]
	}
	return instances, nil
}
