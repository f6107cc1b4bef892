// Package wiring chooses the providers that a configuration asks for.
//
// It is the only part of vrb that knows them all. It connects to nothing: the
// engine opens a runtime or a meter when it first needs one.
package wiring

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/cgroup"
	"github.com/vrebalance/vrb/providers/docker"
	"github.com/vrebalance/vrb/providers/kafka"
	"github.com/vrebalance/vrb/providers/kubernetes"
	"github.com/vrebalance/vrb/providers/latencylog"
	"github.com/vrebalance/vrb/providers/mqtt"
	"github.com/vrebalance/vrb/providers/nats"
	"github.com/vrebalance/vrb/providers/prometheus"
	"github.com/vrebalance/vrb/providers/redis"
	"github.com/vrebalance/vrb/providers/simulator"
)

// worldSuffix makes the name of the simulated world's file from the state's.
const worldSuffix = ".sim"

// Providers are either all real or all simulated, since they share one clock.
type Providers struct {
	clock      clock
	world      *simulator.World // nil where they are real
	configured bool
	clusters   kubernetes.Clusters
}

// Open prepares the providers for a configuration, which is nil if it could not
// be read. Close them after use.
func Open(config *lang.Config, statePath string) (*Providers, error) {
	p := &Providers{clock: wallClock{}, configured: config != nil}
	if config == nil {
		config = &lang.Config{}
	}
	if isSimulated(config) && isReal(config) {
		return nil, errMixed
	}
	// A state that began on the simulator keeps its time until real nodes take over.
	if !isSimulated(config) && (!exists(worldPath(statePath)) || isReal(config)) {
		return p, nil
	}
	world, err := simulator.Open(worldPath(statePath), config)
	if err != nil {
		return nil, err
	}
	p.clock, p.world = world, world
	return p, nil
}

// worldPath is beside the state file, and not beside a link to it, whose target need not exist yet.
func worldPath(statePath string) string {
	target, err := os.Readlink(statePath)
	switch {
	case err != nil || exists(statePath+worldSuffix):
		return statePath + worldSuffix
	case filepath.IsAbs(target):
		return target + worldSuffix
	default:
		return filepath.Join(filepath.Dir(statePath), target) + worldSuffix
	}
}

var errMixed = errors.New("simulated and real nodes cannot share a configuration, since their clocks differ: give each kind a directory of its own")

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isSimulated(config *lang.Config) bool {
	return slices.ContainsFunc(config.Nodes, func(n lang.Node) bool { return n.Runtime != nil && n.Runtime.Kind == lang.Simulator })
}

func isReal(config *lang.Config) bool {
	return slices.ContainsFunc(config.Nodes, func(n lang.Node) bool { return n.Runtime != nil && n.Runtime.Kind != lang.Simulator })
}

// Close saves the simulated world, if its time has moved.
func (p *Providers) Close() error {
	if p.world == nil {
		return nil
	}
	return p.world.Close()
}

// Simulated reports whether workers and time are the simulator's.
func (p *Providers) Simulated() bool { return p.world != nil }

// Pace slows simulated time so that a person can follow it. Real time is left alone.
func (p *Providers) Pace(eachSecond time.Duration) {
	if p.world != nil {
		p.clock = pacedClock{clock: p.world, speed: eachSecond.Seconds()}
	}
}

// Reconfigure carries on under a changed configuration.
func (p *Providers) Reconfigure(config *lang.Config) error {
	switch {
	case p.world == nil && isSimulated(config), p.world != nil && isReal(config):
		return errors.New("a change between simulated and real nodes needs a restart")
	case p.world == nil:
		return nil
	default:
		return p.world.Reconfigure(config)
	}
}

// OpenRuntime gives the runtime of a node, which may have left the configuration.
func (p *Providers) OpenRuntime(node string, runtime lang.Runtime) (providers.Runtime, error) {
	switch {
	case runtime.Kind == lang.Cgroup:
		return cgroup.New(runtime)
	case runtime.Kind == lang.Docker:
		return docker.New(runtime)
	case runtime.Kind == lang.Kubernetes:
		return p.clusters.Open(runtime)
	case runtime.Kind != lang.Simulator:
		return nil, fmt.Errorf("this vrb has no runtime called %q: upgrade it", runtime.Kind)
	case p.world == nil:
		return nil, errors.New(`it was simulated, and is no longer: forget its workers with "vrb state rm"`)
	case !p.configured:
		return nil, errors.New(`the simulator needs the configuration: "vrb validate" shows what is wrong with it`)
	default:
		return p.world.Runtime(node), nil
	}
}

// OpenMeter gives a new meter for a topology.
func (p *Providers) OpenMeter(topology lang.Topology) (providers.Meter, error) {
	switch {
	case p.world != nil:
		return p.world.Meter(topology.Name), nil
	case topology.Metrics == nil:
		return silent{}, nil
	case topology.Metrics.MQTT != nil:
		return mqtt.New(topology), nil
	case topology.Metrics.LatencyLog != "":
		return latencylog.New(topology, p.Now), nil
	case topology.Metrics.Kafka != nil:
		return kafka.NewMeter(topology), nil
	case topology.Metrics.NATS != nil:
		return nats.NewMeter(topology), nil
	case topology.Metrics.Redis != nil:
		return redis.NewMeter(topology), nil
	case topology.Metrics.FromCounters():
		return prometheus.NewCounterMeter(topology)
	default:
		return prometheus.NewScraper(topology, p.Now)
	}
}
