package machine

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// period is the length of a CFS period.
	period = 100 * time.Millisecond
	// housekeeping is the CPU time of one piece of a worker's overhead.
	housekeeping = 2 * time.Millisecond
	// driftMemory is how long a worker's drift takes to fade to 1/e.
	driftMemory = 10 * time.Minute
	// deployedFor is how long the first workers have been warm at time 0.
	deployedFor = 10 * time.Minute
)

// driftKept is the share of its drift that a worker keeps for one more period.
var driftKept = math.Exp(-float64(period) / float64(driftMemory))

// Worker is a container: threads that share one CFS quota. Around a move, several
// have the same ID.
type Worker struct {
	ID lang.WorkerID
	// Spec is saved so that an edit to it can be noticed.
	Spec lang.WorkerSimulation
	Copy
	Process
	Intake Intake
	// Collector stops every other thread while it is busy.
	Collector   Thread
	Housekeeper Thread

	machine  *Machine
	node     *node
	declared lang.Worker
	serving  bool    // whether its threads may run
	drift    float64 // the standard deviation of the log of the cost
	threads  []*Thread
	running  int
	quota    time.Duration
}

// Process is the state of a worker apart from its threads.
type Process struct {
	Started time.Duration
	Limit   record.Limit

	Periods          uint64
	ThrottledPeriods uint64
	UsedBefore       time.Duration // in the periods that have ended
	Spent            time.Duration // in this period
	Throttled        bool

	Deviation float64 // the drift now, in standard deviations
	Slowness  float64 // what drift, warm-up and a shift multiply its costs by

	PeriodEnd        time.Duration
	NextPause        time.Duration
	NextHousekeeping time.Duration
	Random           Stream
}

func newWorker(m *Machine, spec lang.Worker, place Copy) *Worker {
	w := &Worker{ID: spec.ID, Spec: spec.Simulation, Copy: place, machine: m, node: m.nodeNamed[place.Node], declared: spec}
	w.drift = float64(m.Flow(spec.ID.Topology).spec.Simulation.Drift)
	w.Collector.worker, w.Housekeeper.worker = w, w
	w.seed()
	w.Deviation = w.Random.normal()
	w.SetLimit(record.Limit(spec.Simulation.StartCPU))
	w.start(-deployedFor - max(spec.WarmUp, spec.Simulation.WarmUp))
	return w
}

// seed tells a moved copy by where and when it is made, since a move's ID is random.
func (w *Worker) seed() {
	name := w.ID.Worker
	if w.Move != "" {
		name += "@" + w.Node + w.machine.Now.String()
	}
	w.Random.seed(w.machine.Seed, "worker", w.ID.Topology, name)
}

// Target is the name that the worker has in its runtime.
func (w *Worker) Target() lang.Target { return w.declared.Target }

// NodeCPU is the size of the node that the worker is on.
func (w *Worker) NodeCPU() lang.Millicores { return w.node.cpu.size }

// Used is the CPU time that the worker has had since it started.
func (w *Worker) Used() time.Duration { return w.UsedBefore + w.Spent }

// SetLimit takes effect at once. What the period has spent still counts.
func (w *Worker) SetLimit(limit record.Limit) {
	w.Limit, w.quota = limit, never
	if limit != record.NoLimit {
		w.quota = duration(float64(limit) * float64(period/1000))
	}
	w.Throttled = w.Throttled && w.Spent >= w.quota
	w.reschedule()
}

// Restart zeroes the counters and begins the warm-up again. The limit stays, and
// so do waiting events, as they would in a broker.
func (w *Worker) Restart() { w.start(w.machine.Now) }

func (w *Worker) start(at time.Duration) {
	now := w.machine.Now
	w.Process = Process{Started: at, Limit: w.Limit, Deviation: w.Deviation, Random: w.Random}
	w.Collector.Job, w.Housekeeper.Job = Job{}, Job{}
	w.PeriodEnd = now + 1 + duration(w.Random.uniform()*float64(period))
	w.schedulePause(now)
	w.scheduleHousekeeping(now)
	w.updateSlowness(now)
	w.reschedule()
}

// quotaPerThread is the CPU time that each running thread may yet have.
func (w *Worker) quotaPerThread() time.Duration {
	left := max(w.quota-w.Spent, 0)
	if w.running == 1 {
		return left
	}
	return left / time.Duration(w.running)
}

func (w *Worker) reschedule() {
	for _, t := range w.threads {
		t.reschedule()
	}
}

func (w *Worker) doChores(now time.Duration) {
	if w.PeriodEnd <= now {
		w.endPeriod(now)
	}
	if w.NextPause <= now {
		w.collect()
		w.schedulePause(now)
	}
	if w.NextHousekeeping <= now {
		w.Housekeeper.Job = Job{Busy: true, Left: w.Housekeeper.Left + housekeeping}
		w.Housekeeper.reschedule()
		w.scheduleHousekeeping(now)
	}
}

func (w *Worker) endPeriod(now time.Duration) {
	if w.Limit != record.NoLimit && w.Spent > 0 {
		w.Periods++
		if w.Throttled {
			w.ThrottledPeriods++
		}
	}
	w.UsedBefore, w.Spent, w.Throttled = w.Used(), 0, false
	w.PeriodEnd += period
	w.Deviation = driftKept*w.Deviation + math.Sqrt(1-driftKept*driftKept)*w.Random.normal()
	w.updateSlowness(now)
	w.reschedule()
}

func (w *Worker) updateSlowness(now time.Duration) {
	w.Slowness = math.Exp(w.drift*w.Deviation - w.drift*w.drift/2)
	if now-w.Started < w.Spec.WarmUp {
		w.Slowness *= w.Spec.WarmUpCost
	}
	if w.Spec.CostShift > 0 && now >= w.Spec.CostShiftAt {
		w.Slowness *= w.Spec.CostShift
	}
}

// collect stops the world, unless the last collection is still going on.
func (w *Worker) collect() {
	if !w.Collector.Busy {
		w.Collector.Job = Job{Busy: true, Left: duration(float64(w.Spec.Pause) / w.node.spec.Speed)}
		w.reschedule()
	}
}

func (w *Worker) schedulePause(now time.Duration) {
	w.NextPause = never
	if s := w.Spec; s.Pause > 0 && s.PauseEvery > 0 {
		w.NextPause = now + w.Random.gap(float64(s.PauseEvery))
	}
}

func (w *Worker) scheduleHousekeeping(now time.Duration) {
	w.NextHousekeeping = never
	if overhead := w.Spec.Overhead; overhead > 0 {
		w.NextHousekeeping = now + w.Random.gap(float64(housekeeping)*1000/float64(overhead))
	}
}
