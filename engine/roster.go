package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// roster is where each of a set of workers is found.
type roster map[lang.WorkerID]location

// readings are what the runtimes showed of a roster.
type readings map[lang.WorkerID]providers.Reading

func endpointsOf(config *lang.Config) map[string]endpoint {
	endpoints := map[string]endpoint{}
	for _, node := range config.Nodes {
		if node.Runtime != nil {
			endpoints[node.Name] = endpoint{node: node.Name, runtime: *node.Runtime}
		}
	}
	return endpoints
}

func topologyNames(config *lang.Config) []string {
	names := make([]string, len(config.Topologies))
	for i, topology := range config.Topologies {
		names[i] = topology.Name
	}
	return names
}

// workersOf lists every worker of a configuration, connected or not.
func workersOf(config *lang.Config) map[lang.WorkerID]lang.Worker {
	workers := map[lang.WorkerID]lang.Worker{}
	for _, topology := range config.Topologies {
		for _, worker := range topology.Workers {
			workers[worker.ID] = worker
		}
	}
	return workers
}

func adoptedAt(adoption record.Adoption) location {
	return location{endpoint: endpoint{node: adoption.Node, runtime: adoption.Runtime}, target: adoption.Target}
}

// batch is the workers that one call to a runtime reads.
type batch struct {
	at      endpoint
	workers []lang.WorkerID
	targets []lang.Target
}

// batches gathers workers by their nodes.
type batches struct {
	list  []batch
	index map[endpoint]int
}

func (b *batches) add(id lang.WorkerID, at location) {
	i, seen := b.index[at.endpoint]
	if !seen {
		if b.index == nil {
			b.index = map[endpoint]int{}
		}
		i, b.index[at.endpoint] = len(b.list), len(b.list)
		b.list = append(b.list, batch{at: at.endpoint})
	}
	b.list[i].workers = append(b.list[i].workers, id)
	b.list[i].targets = append(b.list[i].targets, at.target)
}

// batchesOf leaves out the workers that have no node.
func batchesOf(rosters ...roster) []batch {
	var b batches
	for _, r := range rosters {
		for _, id := range sortedIDs(r) {
			if r[id].node != "" {
				b.add(id, r[id])
			}
		}
	}
	return b.list
}

// readBatches reads the nodes side by side, so that a slow one delays no other.
func (r *runtimes) readBatches(ctx context.Context, batches []batch, want detail) [][]providers.Reading {
	results := make([][]providers.Reading, len(batches))
	concurrently(len(batches), func(i int) { results[i] = r.read(ctx, batches[i].at, batches[i].targets, want) })
	return results
}

func (r *runtimes) readAll(ctx context.Context, batches []batch, want detail) readings {
	results := r.readBatches(ctx, batches, want)
	all := readings{}
	for i, batch := range batches {
		for j, id := range batch.workers {
			all[id] = results[i][j]
		}
	}
	return all
}

// hosts describes each node, or says why it cannot.
func (r *runtimes) hosts(ctx context.Context, endpoints map[string]endpoint) map[string]record.Host {
	nodes := slices.Collect(maps.Keys(endpoints))
	results := make([]record.Host, len(nodes))
	concurrently(len(nodes), func(i int) {
		var err error
		if results[i], err = r.host(ctx, endpoints[nodes[i]]); err != nil {
			results[i] = record.Host{Problem: oneLine(err)}
		}
	})
	hosts := make(map[string]record.Host, len(nodes))
	for i, node := range nodes {
		hosts[node] = results[i]
	}
	return hosts
}

func instancesOf(reading providers.Reading) []record.Instance {
	var instances []record.Instance
	for _, instance := range reading.Instances {
		instances = append(instances, instance.Instance)
	}
	return instances
}

// limitOf is the tightest limit of any instance.
func limitOf(reading providers.Reading) record.Limit {
	return record.LiveWorker{Instances: instancesOf(reading)}.Limit()
}

func findInstance(instances []record.Instance, id string) (record.Instance, bool) {
	if i := slices.IndexFunc(instances, func(in record.Instance) bool { return in.ID == id }); i >= 0 {
		return instances[i], true
	}
	return record.Instance{}, false
}

// systemdStep is what the systemd cgroup driver rounds a limit up to.
const systemdStep = 10

// holds reports whether a live limit is the wanted one, or its rounding by systemd.
func holds(live, wanted record.Limit) bool {
	return live == wanted || live == record.Limit(lang.Millicores(wanted).RoundUp(systemdStep))
}

func sortedIDs[M ~map[lang.WorkerID]V, V any](workers M) []lang.WorkerID {
	return slices.SortedFunc(maps.Keys(workers), lang.WorkerID.Compare)
}
