package week

import (
	"context"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// Run is a week on the simulator, under fixed limits.
type Run struct {
	week    *Week
	era     era
	next    int // minute
	world   *simulator.World
	meter   providers.Meter
	referee *simulator.Referee
	targets []lang.Target
	before  []providers.InstanceReading
}

// Minute is what happened in one interval.
type Minute struct {
	Missed  bool    // by the referee; the rest is as meters show it
	Latency float64 // in milliseconds; 0 if nothing was delivered
	Rate    float64
	Backlog float64
	// By worker.
	Use, Throttled []float64
}

// Start begins the rerun, in which no minute costs less than it would today.
func (w *Week) Start(ctx context.Context, limits Limits) (*Run, error) {
	return w.begin(ctx, limits, asOfToday)
}

func (w *Week) begin(ctx context.Context, limits Limits, e era) (*Run, error) {
	config := w.config(0, e)
	world, err := simulator.New(config)
	if err != nil {
		return nil, err
	}
	r := &Run{week: w, era: e, world: world}
	for _, worker := range config.Topologies[0].Workers {
		r.targets = append(r.targets, worker.Target)
	}
	return r, r.attach(ctx, limits)
}

// Fork goes on from here under other limits, with the same luck, and leaves r as it was.
func (r *Run) Fork(ctx context.Context, limits Limits) (*Run, error) {
	world, err := r.world.Fork(r.week.config(r.next, r.era))
	if err != nil {
		return nil, err
	}
	fork := &Run{week: r.week, era: r.era, next: r.next, world: world, targets: r.targets}
	return fork, fork.attach(ctx, limits)
}

// attach sets the limits and starts the counts.
func (r *Run) attach(ctx context.Context, limits Limits) (err error) {
	if r.before, err = r.read(ctx); err != nil {
		return err
	}
	for i, limit := range limits {
		if err := r.world.Runtime(nodeName).SetLimit(ctx, r.before[i].Instance, record.Limit(limit)); err != nil {
			return err
		}
	}
	r.meter, r.referee = r.world.Meter(topologyName), r.world.Referee(topologyName)
	_, err = r.measure(ctx)
	return err
}

// Step runs the next minute.
func (r *Run) Step(ctx context.Context) (Minute, error) {
	if err := r.world.Reconfigure(r.week.config(r.next, r.era)); err != nil {
		return Minute{}, err
	}
	if err := r.world.Sleep(ctx, time.Minute); err != nil {
		return Minute{}, err
	}
	r.next++
	seen, err := r.measure(ctx)
	if err != nil {
		return seen, err
	}
	after, err := r.read(ctx)
	for i := range after {
		use, throttled := plant.Activity(r.before[i], after[i])
		seen.Use, seen.Throttled = append(seen.Use, use), append(seen.Throttled, throttled)
	}
	r.before = after
	return seen, err
}

func (r *Run) measure(ctx context.Context) (Minute, error) {
	traffic, err := r.meter.Measure(ctx)
	if err != nil {
		return Minute{}, err
	}
	verdict, err := r.referee.Judge()
	return Minute{Missed: verdict.Missed, Latency: float64(traffic.Latency.Value), Rate: float64(traffic.Rate.Value), Backlog: traffic.Backlog.Value}, err
}

func (r *Run) read(ctx context.Context) (instances []providers.InstanceReading, _ error) {
	readings, err := r.world.Runtime(nodeName).Read(ctx, r.targets)
	for _, reading := range readings {
		if reading.Err != nil {
			return nil, reading.Err
		}
		instances = append(instances, reading.Instances[0])
	}
	return instances, err
}
