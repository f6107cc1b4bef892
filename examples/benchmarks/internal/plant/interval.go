package plant

import (
	"context"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator"
	"github.com/vrebalance/vrb/state/record"
)

// Flow is the record of one topology.
type Flow struct {
	Topology  lang.Topology // as a controller may see it
	Intervals []Interval

	meter   providers.Meter
	referee *simulator.Referee
	atStart []providers.InstanceReading // of the interval in hand
	// These two are millicore-seconds, by worker.
	bases   []float64 // since it began
	charged []float64 // before it began
}

// Interval is what happened to a topology in one interval.
type Interval struct {
	End time.Time
	simulator.Verdict
	record.Traffic
	Workers []Worker
	// Outlook is from the last plan made before the interval ended, if one was.
	Outlook plan.Outlook
}

// Worker is one worker's means over an interval.
type Worker struct {
	Name      string
	Limit     float64     // millicores, without loans
	Charged   float64     // millicores: in each second, the larger of use and the limit with its loan
	Usage     float64     // millicores
	Throttled float64     // the share of CFS periods
	Reason    plan.Reason // from the same plan as the outlook
}

// CPU is what the workers were charged, in millicores.
func (i Interval) CPU() (total float64) {
	for _, worker := range i.Workers {
		total += worker.Charged
	}
	return total
}

func (p *Plant) newFlow(ctx context.Context, topology lang.Topology) (flow *Flow, err error) {
	flow = &Flow{
		Topology: topology,
		meter:    p.Meter(topology.Name),
		referee:  p.world.Referee(topology.Name),
		bases:    make([]float64, len(topology.Workers)),
		charged:  make([]float64, len(topology.Workers)),
	}
	// The first readings only start the counts.
	if _, err := flow.measure(ctx); err != nil {
		return nil, err
	}
	flow.atStart, err = p.Read(ctx, topology.Workers...)
	return flow, err
}

func (p *Plant) endInterval(ctx context.Context) error {
	seconds := p.Visible.Quotas.Interval.Seconds()
	for _, flow := range p.Flows {
		interval, err := flow.measure(ctx)
		if err != nil {
			return err
		}
		atEnd, err := p.Read(ctx, flow.Topology.Workers...)
		if err != nil {
			return err
		}
		interval.End, interval.Outlook = p.Now(), outlook(p.inForce, flow.Topology.Name)
		for i, worker := range flow.Topology.Workers {
			usage, throttled := Activity(flow.atStart[i], atEnd[i])
			charged, err := p.world.Charged(worker.ID)
			if err != nil {
				return err
			}
			interval.Workers = append(interval.Workers, Worker{
				Name: worker.ID.Worker, Limit: flow.bases[i] / seconds, Charged: (charged - flow.charged[i]) / seconds,
				Usage: usage, Throttled: throttled, Reason: reason(p.inForce, worker.ID),
			})
			flow.charged[i] = charged
		}
		flow.Intervals, flow.atStart = append(flow.Intervals, interval), atEnd
		clear(flow.bases)
	}
	p.began = p.Now()
	p.progress()
	return nil
}

func (f *Flow) measure(ctx context.Context) (Interval, error) {
	traffic, err := f.meter.Measure(ctx)
	if err != nil {
		return Interval{}, err
	}
	verdict, err := f.referee.Judge()
	return Interval{Verdict: verdict, Traffic: traffic}, err
}

// Activity is an instance's use, in millicores, and the share of its periods
// that were throttled, between two readings or since a restart between them.
func Activity(first, last providers.InstanceReading) (usage, throttled float64) {
	before, after := first.Counters.Value, last.Counters.Value
	if !first.Started.Equal(last.Started) {
		before = providers.Counters{At: before.At}
	}
	return 1000 * float64(after.Used-before.Used) / float64(after.At.Sub(before.At)),
		min(float64(after.ThrottledPeriods-before.ThrottledPeriods)/float64(max(after.Periods-before.Periods, 1)), 1)
}

func outlook(made plan.Plan, topology string) plan.Outlook {
	for _, o := range made.Topologies {
		if o.Name == topology {
			return o
		}
	}
	return plan.Outlook{}
}

func reason(made plan.Plan, id lang.WorkerID) plan.Reason {
	for _, change := range made.Changes {
		if change.ID() == id {
			return change.Reason
		}
	}
	return plan.Reason{}
}
