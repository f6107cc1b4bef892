package simulator

import (
	"context"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator/internal/machine"
	"github.com/vrebalance/vrb/state/record"
)

// Meter gives a new meter for a topology, which keeps its own count.
func (w *World) Meter(topology string) providers.Meter {
	return &meter{window{world: w, topology: topology}}
}

type meter struct{ window }

func (m *meter) Measure(context.Context) (traffic record.Traffic, err error) {
	// What is measured may be recorded, so the saved world must not lag behind it.
	err = m.world.checkpoint(func() error {
		flow, tally, length, err := m.advance()
		if err != nil {
			return err
		}
		if tally != nil {
			traffic = trafficOf(tally, length, flow.SLO())
		}
		traffic.Backlog = record.Some(flow.Backlog())
		return nil
	})
	return traffic, err
}

func trafficOf(tally *machine.Tally, length time.Duration, slo lang.SLO) record.Traffic {
	traffic := record.Traffic{Rate: record.Some(lang.Rate(tally.Offered / length.Seconds()))}
	if tally.Delivered == 0 {
		return traffic
	}
	traffic.Percentile = record.Some(slo.Percentile)
	if slo.Percentile == lang.Mean {
		traffic.Latency = record.Some(record.MillisecondsOf(time.Duration(tally.Waited / tally.Delivered)))
	} else if quantile, ok := tally.Quantile(slo); ok {
		traffic.Latency, traffic.AtLeast = record.Some(record.Milliseconds(quantile.Value)), quantile.AtLeast
	}
	return traffic
}

// window follows a topology's counters from one reading to the next. The
// world's lock guards it.
type window struct {
	world    *World
	topology string
	last     *machine.Tally
	lastAt   time.Duration
}

// advance gives what was counted since the last reading, or nil if there is no
// telling.
func (w *window) advance() (flow *machine.Flow, gained *machine.Tally, length time.Duration, err error) {
	if flow, err = w.world.flow(w.topology); err != nil {
		return nil, nil, 0, err
	}
	tally, length := flow.Tally, w.world.Elapsed-w.lastAt
	if w.last != nil && length > 0 && tally.Follows(w.last) {
		gained = tally.Since(w.last)
	}
	w.last, w.lastAt = &tally, w.world.Elapsed
	return flow, gained, length, nil
}

func (w *World) flow(topology string) (*machine.Flow, error) {
	switch flow := w.Machine.Flow(topology); {
	case flow == nil:
		return nil, fmt.Errorf("topology %s has no workers on a simulated node", topology)
	case len(flow.Sources) == 0:
		return nil, fmt.Errorf("topology %s has no traffic to simulate: give it a source, operators and a sink", topology)
	default:
		return flow, nil
	}
}
