package faultsim

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// meter stands between vrb and a simulated topology's metrics.
type meter struct {
	*process
	topology string
	real     providers.Meter
	last     record.Traffic
}

func (m *meter) Measure(ctx context.Context) (traffic record.Traffic, err error) {
	var hang time.Duration
	m.locked(func() {
		m.catchUp()
		traffic, err = m.real.Measure(ctx)
		for _, f := range metricFaults {
			if s, on := m.suffers(f, m.topology); on && f == metricsHang {
				traffic, err, hang = record.Traffic{}, errInjected, s.until-m.age()
				break
			} else if on {
				traffic = distort(f, s.variant, traffic, m.last)
				break
			}
		}
		m.last = traffic
		m.noteMeasure(m.topology, traffic)
	})
	if hang > 0 {
		err = errors.Join(err, m.wait(ctx, hang, m.topology))
	}
	return traffic, err
}

// distort gives what a meter shows of the true traffic, having last shown another.
func distort(f fault, variant int, traffic, last record.Traffic) record.Traffic {
	switch f {
	case metricsVanish:
		return []record.Traffic{{}, {Rate: traffic.Rate}, {Latency: traffic.Latency}}[variant%3]
	case metricsAbsurd:
		if absurd := []float64{math.NaN(), math.Inf(1), -1}[variant%3]; variant%2 == 0 {
			traffic.Latency = record.Some(record.Milliseconds(absurd))
		} else {
			traffic.Rate = record.Some(lang.Rate(absurd))
		}
	case metricsFreeze: // a gauge repeats itself, and a counter counts nothing
		return []record.Traffic{last, {Rate: record.Some[lang.Rate](0)}}[variant%2]
	default:
		if factor := []float64{0.001, 0.2, 5, 1000, 1e12}[variant%5]; variant%2 == 0 {
			traffic.Latency.Value *= record.Milliseconds(factor)
		} else {
			traffic.Rate.Value *= lang.Rate(factor)
		}
	}
	return traffic
}
