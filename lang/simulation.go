package lang

import "time"

// TopologySimulation is what the simulator knows of a topology beyond its
// graph. The planner never reads it.
type TopologySimulation struct {
	Batch int           // events that arrive together
	Delay time.Duration // latency that no CPU removes, such as a network hop
	Drift Share         // standard deviation of the slow drift in each worker's cost
	Load  Load
}

// LoadShape names how the offered load changes over time.
type LoadShape string

// The shapes of load.
const (
	SteadyLoad LoadShape = "steady"
	DailyLoad  LoadShape = "daily" // a cosine from Low up to 1 and back, over each Period
	StepLoad   LoadShape = "steps" // each of Factors for one Period, repeated
	TraceLoad  LoadShape = "trace" // the values of File, one Period apart, repeated
)

// Load multiplies the rate of every source of a simulated topology.
type Load struct {
	Shape   LoadShape
	Period  time.Duration
	Low     float64
	Factors []float64

	File        string     // an absolute path
	Peak        Percentile // of a trace's values, which is scaled to 1; 0 for the highest
	Clip        float64    // the most that a trace gives once it is scaled; 0 for no bound
	Interpolate bool       // whether a trace glides from each value to the next
	Series      string     // picks one of a file that has several
	Dialect     Dialect
}

// NodeSimulation is what the simulator knows of a node beyond its size. The
// planner never reads it.
type NodeSimulation struct {
	Outages []Outage // sorted by time
}

// Outage is a stretch in which a node runs nothing and cannot be reached.
type Outage struct {
	At     time.Duration // from the start of the timeline
	Length time.Duration // 0 for ever
}

// WorkerSimulation is what the simulator knows of a worker beyond its
// operators. The planner never reads it.
type WorkerSimulation struct {
	StartCPU    Millicores    // the limit it is deployed with; 0 for none
	Overhead    Millicores    // CPU that it uses with no load
	Pause       time.Duration // CPU time of one garbage collection; 0 for none
	PauseEvery  time.Duration // the mean time between collections
	WarmUp      time.Duration // how long it runs slow after a start
	WarmUpCost  float64       // how many times as slow
	CostShift   float64       // what its costs are multiplied by from CostShiftAt on; 0 for no shift
	CostShiftAt time.Duration // from the start of the timeline
}

// DefaultTopologySimulation holds the values of attributes left out of a
// topology's simulation block.
func DefaultTopologySimulation() TopologySimulation {
	return TopologySimulation{Batch: 10, Drift: 0.03, Load: Load{Shape: SteadyLoad}}
}

// DefaultWorkerSimulation holds the values of attributes left out of a
// worker's simulation block.
func DefaultWorkerSimulation() WorkerSimulation {
	return WorkerSimulation{
		StartCPU:   1000,
		Overhead:   10,
		Pause:      5 * time.Millisecond,
		PauseEvery: 2 * time.Second,
		WarmUp:     time.Minute,
		WarmUpCost: 2,
	}
}
