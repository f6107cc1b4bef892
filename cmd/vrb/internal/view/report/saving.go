package report

import (
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Saving sets the limits beside those that the workers first had. It counts
// every replica, over the intervals in which each had a limit.
type Saving struct {
	MeanCPU record.Maybe[record.Usage] `json:"mean_cpu_millicores"`
	// FirstCPU is unknown if a worker first had no limit, and then so is the saving.
	FirstCPU  record.Maybe[record.Usage] `json:"first_cpu_millicores"`
	CoreHours record.Maybe[float64]      `json:"saved_core_hours"` // below 0 if CPU was added
}

// Saved is the share of the first limits that was saved.
func (s Saving) Saved() lang.Share { return lang.Share(1 - s.MeanCPU.Value/s.FirstCPU.Value) }

// firstLimits are those that the workers had when adopted, or else when first observed.
func (s sources) firstLimits(topology string, observations []record.Observation) map[string]record.Limit {
	first := map[string]record.Limit{}
	for _, o := range observations {
		for _, sample := range o.Workers {
			if _, seen := first[sample.Worker]; !seen && sample.Limit.Known {
				first[sample.Worker] = sample.Limit.Value
			}
		}
	}
	for worker := range first {
		if instances := s.adopted[lang.WorkerID{Topology: topology, Worker: worker}].Instances; len(instances) > 0 {
			first[worker] = instances[0].Limit
		}
	}
	return first
}

func savingOf(observations []record.Observation, first map[string]record.Limit) (saving Saving) {
	var seconds, allotted, wouldBe float64 // the last two in millicore-seconds
	allLimited := true
	for _, o := range observations {
		total := o.TotalLimit()
		if !total.Known {
			continue
		}
		seconds, allotted = seconds+o.Window.Seconds(), allotted+float64(total.Value)*o.Window.Seconds()
		for _, sample := range o.Workers {
			allLimited = allLimited && first[sample.Worker] != record.NoLimit
			wouldBe += float64(first[sample.Worker]) * float64(sample.Replicas.Or(1)) * o.Window.Seconds()
		}
	}
	if seconds == 0 {
		return saving
	}
	saving.MeanCPU = record.Some(record.Usage(allotted / seconds))
	if allLimited {
		saving.FirstCPU, saving.CoreHours = record.Some(record.Usage(wouldBe/seconds)), record.Some((wouldBe-allotted)/1000/time.Hour.Seconds())
	}
	return saving
}
