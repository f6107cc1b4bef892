package engine

import (
	"cmp"
	"fmt"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// held lists the workers that watch must leave alone: the paused, the moving, those
// on nodes with no runtime, and those for whose sake the planner would plan none.
func (s survey) held(config *lang.Config, pauses record.Pauses) lang.Addresses {
	var held lang.Addresses
	for _, id := range sortedIDs(s.workers) {
		if pauses.Covers(id) || s.isMoving(id) {
			held = append(held, lang.Address(id))
		}
	}
	for _, topology := range config.Topologies {
		for _, worker := range topology.Workers {
			if _, connected := s.workers[worker.ID]; !connected || s.checkAttainable(config, worker) != nil {
				held = append(held, lang.Address(worker.ID))
			}
		}
	}
	return held
}

// checkAttainable fails if a worker is to have a limit that its kernel rules out.
func (s survey) checkAttainable(config *lang.Config, worker lang.Worker) error {
	live, step := record.LiveWorker{Instances: instancesOf(s.readings[worker.ID])}, config.Quotas.Step
	least, most := cmp.Or(worker.CPU, worker.MinCPU.RoundUp(step)), cmp.Or(worker.CPU, worker.MaxCPU.RoundDown(step))
	switch allowed := live.Allowed(); {
	case worker.CPU > 0 && live.Limit() == record.Limit(worker.CPU):
		return nil
	case allowed.Most > 0 && least > allowed.Most:
		return fmt.Errorf("held, because it is to have at least %s, and is inside %s, which has only %s", least, allowed.CappedBy, allowed.Most)
	case most > 0 && most < allowed.Least:
		return fmt.Errorf("held, because it is to have at most %s, and with its CFS period the kernel allows no less than %s", most, allowed.Least)
	default:
		return nil
	}
}
