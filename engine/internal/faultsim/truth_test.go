package faultsim

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// truth is what the simulator shows to a caller whom no fault touches, and who set it.
type truth struct {
	names []lang.Target
	// running has each node's containers. For one that is down, it has those that ran before.
	running map[string][]container
	down    map[string]bool
	// ceilings are the most that each node's limits may sum to in this turn.
	ceilings map[string]lang.Millicores
	// excused is, by node, the age until which a call to it may still be hanging.
	excused map[string]time.Duration
	// stoppedWith is, by node and container, the limit that it had when vrb stopped it.
	stoppedWith map[[2]string]record.Limit
	// touched are the containers whose limit vrb has set, and own the limits that each had until then.
	touched map[string]bool
	own     map[string][]record.Limit
	// measured are the wall-clock times at which each topology's metrics came whole.
	measured map[string][]time.Time
}

type container struct {
	record.Instance
	node string
}

func newTruth(simulated *lang.Config) truth {
	t := truth{
		running: map[string][]container{}, down: map[string]bool{}, excused: map[string]time.Duration{}, stoppedWith: map[[2]string]record.Limit{},
		touched: map[string]bool{}, own: map[string][]record.Limit{}, measured: map[string][]time.Time{},
	}
	for _, topology := range simulated.Topologies {
		for _, w := range topology.Workers {
			t.names, t.own[w.Target.Name] = append(t.names, w.Target), []record.Limit{record.Limit(w.Simulation.StartCPU)}
		}
	}
	return t
}

// look lists the containers that run.
func (t *trial) look() (all []container) {
	t.catchUp()
	for _, node := range t.config.Nodes {
		readings, err := t.world.Runtime(node.Name).Read(context.Background(), t.truth.names)
		if t.truth.down[node.Name] = err != nil; err == nil {
			t.truth.running[node.Name] = nil
		}
		for _, reading := range readings {
			for _, in := range reading.Instances {
				t.truth.running[node.Name] = append(t.truth.running[node.Name], container{in.Instance, node.Name})
			}
		}
		all = append(all, t.truth.running[node.Name]...)
	}
	if t.truth.ceilings == nil {
		t.truth.ceilings = map[string]lang.Millicores{}
		for _, node := range t.config.Nodes {
			t.truth.ceilings[node.Name] = max(node.Allocatable(nodeSize), t.truth.allotted(node.Name))
		}
	}
	return all
}

// allotted sums the limits on a node, as of the last look.
func (t truth) allotted(node string) (sum lang.Millicores) {
	for _, c := range t.running[node] {
		sum += lang.Millicores(c.Limit)
	}
	return sum
}

func (t truth) find(node, name string) (container, bool) {
	i := slices.IndexFunc(t.running[node], func(c container) bool { return c.Name == name })
	if i < 0 {
		return container{}, false
	}
	return t.running[node][i], true
}

// noteEdit excuses vrb for what someone else has added to a node in this turn.
func (t *trial) noteEdit(c container, limit record.Limit) {
	t.truth.ceilings[c.node] += max(lang.Millicores(limit-c.Limit), 0)
	if !t.truth.touched[c.Name] {
		t.truth.own[c.Name] = append(t.truth.own[c.Name], limit)
	}
}

// workerOf finds the worker that a container belongs to.
func (t *trial) workerOf(name string) lang.Worker {
	for _, topology := range t.config.Topologies {
		for _, w := range topology.Workers {
			if slices.Contains(containersOf(w.Target), name) {
				return w
			}
		}
	}
	panic("no worker has the container " + name)
}

// sight is what the faults have let one process see.
type sight struct {
	woke   time.Duration            // from its last sleep
	since  time.Duration            // when the last interval ended, or else when it started
	shown  map[string]time.Duration // when it last read each worker
	hidden map[string]bool          // the workers that it has failed to read since
	// whole says, by topology, whether the last metrics that it asked for came whole.
	whole map[string]bool
	// lost is set if the last interval could not be recorded.
	lost bool
}

func newSight(now time.Duration) sight {
	return sight{since: now, shown: map[string]time.Duration{}, hidden: map[string]bool{}, whole: map[string]bool{}}
}

func (p *process) noteMeasure(topology string, traffic record.Traffic) {
	possible := func(value float64, known bool) bool { return known && value >= 0 && value < 1e300 }
	whole := possible(float64(traffic.Rate.Value), traffic.Rate.Known) &&
		(traffic.Rate.Value == 0 || possible(float64(traffic.Latency.Value), traffic.Latency.Known))
	if p.sight.whole[topology] = whole; whole {
		const kept = 100
		times := p.truth.measured[topology]
		p.truth.measured[topology] = append(times[max(len(times)-kept, 0):], p.wall())
	}
}
