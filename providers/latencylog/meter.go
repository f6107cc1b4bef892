// Package latencylog measures a topology from a file to which its last operator
// appends a line for each event. It is the monitor of the VRebalance paper, for
// engines that have no latency histogram.
//
// Its memory is the same however much is logged, and it never writes to the file.
package latencylog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// Meter follows one topology's log.
type Meter struct {
	log  follower
	unit time.Duration
	slo  lang.SLO
	now  func() time.Time
	last time.Time // of the call before
}

var _ providers.Meter = (*Meter)(nil)

// New returns a meter for a topology whose metrics name a latency log. It opens
// nothing yet.
func New(topology lang.Topology, now func() time.Time) *Meter {
	metrics := topology.Metrics
	return &Meter{log: follower{path: metrics.LatencyLog}, unit: metrics.Unit, slo: topology.SLO, now: now}
}

// Measure implements [providers.Meter].
func (m *Meter) Measure(ctx context.Context) (record.Traffic, error) {
	now := m.now()
	lines := tally{parser: parser{unit: m.unit, now: now}, target: record.MillisecondsOf(m.slo.Latency)}
	elapsed := now.Sub(m.last)
	m.last = now
	counting, err := m.log.read(ctx, lines.add)
	var traffic record.Traffic
	if counting && elapsed > 0 && lines.isTrusted() {
		traffic = lines.latency(m.slo.Percentile)
		if err == nil {
			traffic.Rate = record.Some(lang.Rate(lines.events / elapsed.Seconds()))
		}
	}
	if err := errors.Join(err, lines.problem); err != nil {
		return traffic, fmt.Errorf("latency log %s: %w", m.log.path, err)
	}
	return traffic, nil
}
