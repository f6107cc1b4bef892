package whatif

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// replayFor is long enough for a percentile to settle.
const replayFor = 5 * time.Minute

// matchLatency replays a calm interval on a made-up graph. Latency that the
// graph's CPU does not explain is taken to be spent elsewhere, as on a network.
func (s *Scenario) matchLatency(ctx context.Context, t *lang.Topology, observations []record.Observation) error {
	calm, found := calmInterval(observations, t.SLO)
	if !found {
		s.notef("No recorded latency of topology %s is steady, so its copy could not be checked against one.", t.Name)
		return nil
	}
	simulated, err := s.replay(ctx, *t, calm)
	if err != nil || !simulated.Known {
		return err
	}
	const compared = "At %.0f events/s topology %s showed %.0fms, and its copy shows %.0fms"
	if unexplained := math.Round(float64(calm.Latency.Value - simulated.Value)); unexplained > 0 {
		t.Simulation.Delay = time.Duration(unexplained) * time.Millisecond
		s.notef(compared+", so %s is added as a delay that no CPU removes.", calm.Rate.Value, t.Name, calm.Latency.Value, simulated.Value, t.Simulation.Delay)
	} else {
		s.notef(compared+".", calm.Rate.Value, t.Name, calm.Latency.Value, simulated.Value)
	}
	return nil
}

// calmInterval has the median latency of the quarter that were least throttled.
func calmInterval(observations []record.Observation, slo lang.SLO) (record.Observation, bool) {
	telling := slices.DeleteFunc(slices.Clone(observations), func(o record.Observation) bool { return !isTelling(o, slo) })
	if len(telling) == 0 {
		return record.Observation{}, false
	}
	slices.SortStableFunc(telling, func(a, b record.Observation) int { return cmp.Compare(throttling(a), throttling(b)) })
	calm := telling[:(len(telling)+3)/4]
	slices.SortStableFunc(calm, func(a, b record.Observation) int { return cmp.Compare(a.Latency.Value, b.Latency.Value) })
	return calm[len(calm)/2], true
}

func throttling(o record.Observation) (total lang.Share) {
	for _, sample := range o.Workers {
		total += sample.Throttled.Or(0)
	}
	return total
}

// replay gives the latency of a topology alone, at an interval's rate and limits.
func (s *Scenario) replay(ctx context.Context, t lang.Topology, o record.Observation) (latency record.Maybe[record.Milliseconds], err error) {
	t.Workers, t.Graph.Sources = slices.Clone(t.Workers), slices.Clone(t.Graph.Sources)
	t.Graph.Sources[0].Rate, t.Simulation.Load = o.Rate.Value, lang.Load{Shape: lang.SteadyLoad}
	for i, w := range t.Workers {
		sample, _ := o.Worker(w.ID.Worker)
		t.Workers[i].Simulation.StartCPU = sample.Limit.Value.Or(0)
		if sample.Lending.Known { // its limit followed its use
			t.Workers[i].Simulation.StartCPU = 0
		}
	}
	alone := *s.config
	alone.Topologies = []lang.Topology{t}
	world, err := simulator.New(&alone)
	if err != nil {
		return latency, err
	}
	meter := world.Meter(t.Name)
	if _, err := meter.Measure(ctx); err != nil {
		return latency, err
	}
	if err := world.Sleep(ctx, replayFor); err != nil {
		return latency, err
	}
	traffic, err := meter.Measure(ctx)
	return traffic.Latency, err
}
