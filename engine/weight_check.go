package engine

import (
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// hasSoundWeights reports whether a planner could have given a change its weights.
func hasSoundWeights(change plan.ResourceChange) bool {
	before, after := change.Change.Before.Weight, change.Change.After.Weight
	if change.WeightReason == nil && before == after {
		return true
	}
	return change.WeightReason != nil && min(before, after) >= record.LeastWeight && max(before, after) <= record.MostWeight
}

// checkWeightPermitted lets any weight be restored, since that one comes from the state.
func checkWeightPermitted(config *lang.Config, change plan.ResourceChange) error {
	own, _ := config.Topology(change.Topology)
	ranked := slices.ContainsFunc(config.Topologies, func(other lang.Topology) bool { return other.Priority != own.Priority })
	if why := change.WeightReason; why != nil && why.Code != plan.Restored && !ranked {
		return fmt.Errorf("it sets the weight of %s, though every topology has the same priority", change.ID())
	}
	return nil
}

// checkWeight fails if no instance has the weight that a change starts from.
func (s survey) checkWeight(change plan.ResourceChange) error {
	running, before := instancesOf(s.readings[change.ID()]), change.Change.Before.Weight
	asPlanned := func(instance record.Instance) bool { return instance.Weighting.Weight == before }
	if change.WeightReason != nil && len(running) > 0 && !slices.ContainsFunc(running, asPlanned) {
		return stale("the weight of %s was %d and is now %d", change.ID(), before, running[0].Weighting.Weight)
	}
	return nil
}
