package engine

import (
	"cmp"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// vacancy is the CPU that a node has left when its workers have their limits.
type vacancy struct {
	// planned is what a plan sees, to which a worker has one node and one limit.
	planned lang.Millicores
	// unplanned is taken besides: by replicas with more than the tightest, and by
	// the copies that moves have left.
	unplanned lang.Millicores
}

func (v vacancy) spare() lang.Millicores { return v.planned - v.unplanned }

// vacancies are by node.
func (s survey) vacancies(config *lang.Config) map[string]vacancy {
	vacancies := make(map[string]vacancy, len(config.Nodes))
	for _, node := range config.Nodes {
		vacancies[node.Name] = vacancy{planned: node.Allocatable(s.hosts[node.Name].CPU)}
	}
	take := func(node string, planned, all lang.Millicores) {
		v := vacancies[node]
		vacancies[node] = vacancy{planned: v.planned - planned, unplanned: v.unplanned + all - planned}
	}
	for id, worker := range workersOf(config) {
		node, reading := cmp.Or(s.workers[id].node, worker.Node), s.readings[id]
		switch left := s.adopted[id].Limit.Or(worker.MinCPU); {
		case isGone(reading): // it may come back as it was left
			take(node, left, left)
		case reading.Err != nil:
			take(node, left, left*lang.Millicores(max(len(s.adopted[id].Instances), 1)))
		default:
			take(node, limitOf(reading).Or(worker.MinCPU)*lang.Millicores(len(reading.Instances)), sumOf(instancesOf(reading), worker))
		}
	}
	for _, stray := range s.strays() {
		if stray.node != s.workers[stray.worker].node {
			take(stray.node, 0, stray.limit.Or(0))
		}
	}
	return vacancies
}

// sumOf counts an instance that has no limit at its worker's least.
func sumOf(instances []record.Instance, worker lang.Worker) (sum lang.Millicores) {
	for _, instance := range instances {
		sum += instance.Limit.Or(worker.MinCPU)
	}
	return sum
}

// stray is a copy of a worker that a move may have left running.
type stray struct {
	worker lang.WorkerID
	node   string
	limit  record.Limit
}

// strays lists the copies that are yet to be got rid of, and both copies of each open move.
func (s survey) strays() (strays []stray) {
	for _, end := range s.looseEnds {
		switch end.Kind {
		case stepDiscard:
			strays = append(strays, stray{end.Worker, end.Node, end.Limit})
		case stepRetire:
			strays = append(strays, stray{end.Worker, end.Node, end.Instance.Limit})
		default:
		}
	}
	for _, c := range s.openMoves {
		strays = append(strays, stray{c.Worker, c.From.Node, c.From.Limit}, stray{c.Worker, c.To.Node, c.To.Limit})
	}
	return strays
}
