package engine_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// faults stands between the engine and the simulator, and is the engine's clock.
type faults struct {
	world *simulator.World

	onCall   func()                                       // at each look at the clock, and around each SetLimit
	onNode   func(ctx context.Context, node string) error // before each read
	onRead   func(*providers.InstanceReading)
	onSet    func(name string, limit *record.Limit) error
	onMeter  func(ctx context.Context, topology string, traffic *record.Traffic) error
	events   map[time.Time]func()
	missing  string // a container that is not running
	noCFS    bool
	engineID record.EngineID
	deployed map[string]int // how often each container has been redeployed
}

// after schedules something for a whole second of simulated time.
func (f *faults) after(d time.Duration, do func()) {
	if f.events == nil {
		f.events = map[time.Time]func(){}
	}
	f.events[f.world.Now().Add(d)] = do
}

func (f *faults) call() {
	if f.onCall != nil {
		f.onCall()
	}
}

func (f *faults) Now() time.Time {
	f.call()
	return f.world.Now()
}

func (f *faults) Sleep(ctx context.Context, d time.Duration) error {
	for ; d > 0; d -= time.Second {
		if err := f.world.Sleep(ctx, min(d, time.Second)); err != nil {
			return err
		}
		if do := f.events[f.world.Now()]; do != nil {
			do()
		}
	}
	return ctx.Err()
}

type faultyRuntime struct {
	providers.Runtime
	*faults
	node string
}

func (f faultyRuntime) reach(ctx context.Context) error {
	if f.onNode != nil {
		return f.onNode(ctx, f.node)
	}
	return ctx.Err()
}

func (f faultyRuntime) Host(ctx context.Context) (record.Host, error) {
	if err := f.reach(ctx); err != nil {
		return record.Host{}, err
	}
	host, err := f.Runtime.Host(ctx)
	host.NoBandwidthControl, host.Engine = f.noCFS, f.engineID
	return host, err
}

// Read takes a service "a/b" to have the containers a and b as its replicas.
func (f faultyRuntime) Read(ctx context.Context, targets []lang.Target) ([]providers.Reading, error) {
	if err := f.reach(ctx); err != nil {
		return nil, err
	}
	readings := make([]providers.Reading, len(targets))
	for i, target := range targets {
		for name := range strings.SplitSeq(target.Name, "/") {
			if name == f.missing {
				continue
			}
			for _, instance := range must(f.Runtime.Read(ctx, []lang.Target{{Kind: lang.Container, Name: name}}))[0].Instances {
				instance.ID += fmt.Sprint("#", f.deployed[name])
				if f.onRead != nil {
					f.onRead(&instance)
				}
				readings[i].Instances = append(readings[i].Instances, instance)
			}
		}
	}
	return readings, nil
}

func (f faultyRuntime) ReadLimits(ctx context.Context, targets []lang.Target) ([]providers.Reading, error) {
	readings, err := f.Read(ctx, targets)
	for _, reading := range readings {
		for i := range reading.Instances {
			reading.Instances[i].Counters = record.Maybe[providers.Counters]{}
		}
	}
	return readings, err
}

func (f faultyRuntime) SetLimit(ctx context.Context, instance record.Instance, limit record.Limit) error {
	f.call()
	var current bool
	if instance.ID, current = strings.CutSuffix(instance.ID, fmt.Sprint("#", f.deployed[instance.Name])); !current {
		return providers.ErrNotFound
	}
	if f.onSet != nil {
		if err := f.onSet(instance.Name, &limit); err != nil {
			return err
		}
	}
	defer f.call()
	return f.Runtime.SetLimit(ctx, instance, limit)
}

type faultyMeter struct {
	providers.Meter
	*faults
	topology string
}

func (f faultyMeter) Measure(ctx context.Context) (record.Traffic, error) {
	traffic, err := f.Meter.Measure(ctx)
	if err == nil && f.onMeter != nil {
		err = f.onMeter(ctx, f.topology, &traffic)
	}
	return traffic, err
}

// replicate makes containers a and b the two replicas of worker a.
func (r *rig) replicate() {
	etl := &r.config.Topologies[0]
	etl.Workers = etl.Workers[:1]
	etl.Workers[0].Target = lang.Target{Kind: lang.Service, Name: "a/b"}
}

func (r *rig) redeploy(name string, limit record.Limit) {
	r.faults.deployed = map[string]int{name: r.faults.deployed[name] + 1}
	r.meddle(name, limit)
}

func refuse(container string) func(string, *record.Limit) error {
	return func(name string, _ *record.Limit) error {
		if name == container {
			return fmt.Errorf("%s refuses", name)
		}
		return nil
	}
}

// predOnItsOwnNode moves topology pred to a second node, "far".
func predOnItsOwnNode(config *lang.Config) {
	far := config.Nodes[0]
	far.Name = "far"
	config.Nodes = []lang.Node{far, config.Nodes[0]}
	pred := &config.Topologies[1]
	pred.Workers[0].Node, pred.Graph.Sources[0].Node, pred.Graph.Sinks[0].Node = "far", "far", "far"
}

func noWarmUp(config *lang.Config) {
	for _, topology := range config.Topologies {
		for i := range topology.Workers {
			topology.Workers[i].WarmUp, topology.Workers[i].Simulation.WarmUp = 0, 0
		}
	}
}
