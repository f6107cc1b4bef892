package prometheus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/lag"
	"github.com/vrebalance/vrb/state/record"
)

// CounterMeter is the meter for a metrics block with scrape URLs, produced and consumed.
type CounterMeter struct {
	*lag.Meter
	scraper *Scraper

	mu      sync.Mutex
	started bool // the count of failures
}

// NewCounterMeter makes a topology's meter, without connecting.
func NewCounterMeter(topology lang.Topology) (*CounterMeter, error) {
	scraper, err := newScraper(topology, time.Now)
	if err != nil {
		return nil, err
	}
	source := counterSource{
		Scraper:  scraper,
		produced: newSignal(producedRole, topology.Metrics.Produced, 0),
		consumed: newSignal(consumedRole, topology.Metrics.Consumed, 0),
	}
	scraper.wanted[source.produced.selector.Name], scraper.wanted[source.consumed.selector.Name] = true, true
	return &CounterMeter{Meter: lag.NewMeter("", source, lag.SignalOf(topology)), scraper: scraper}, nil
}

// Measure implements [providers.Meter].
func (m *CounterMeter) Measure(ctx context.Context) (record.Traffic, error) {
	traffic, err := m.Meter.Measure(ctx)
	var problems problemList
	problems.add(err)
	if failures := m.scraper.failures; failures != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		scrapes := m.scraper.scrapeAll(ctx)
		for _, scrape := range scrapes {
			problems.add(scrape.err)
		}
		traffic.Failures, err = failures.read(scrapes, !m.started).rate()
		problems.add(err)
		m.started = true
	}
	return traffic, m.scraper.redacted(problems)
}

// counterSource reads both counters from all the endpoints, or else neither.
type counterSource struct {
	*Scraper
	produced, consumed *signal
}

func (s counterSource) Read(ctx context.Context) (lag.Reading, error) {
	scrapes := s.scrapeAll(ctx)
	for _, scrape := range scrapes {
		if scrape.err != nil {
			return lag.Reading{}, scrape.err
		}
	}
	produced, producedErr := s.produced.counts(scrapes)
	consumed, consumedErr := s.consumed.counts(scrapes)
	if err := errors.Join(producedErr, consumedErr); err != nil {
		return lag.Reading{}, err
	}
	p := partitioningOf(produced.labels, consumed.labels)
	reading := lag.Reading{Produced: produced.by(p), Consumed: consumed.by(p)}
	for partition, sample := range reading.Produced {
		// Clients make a series at its first event, and Kafka has no offset before one.
		if _, known := reading.Consumed[partition]; !known && sample.Count == 0 {
			reading.Consumed[partition] = sample
		}
	}
	return reading, nil
}

func (s counterSource) Close() {
	for _, endpoint := range s.endpoints {
		endpoint.client.CloseIdleConnections()
	}
}

// counts are the series of one counter at one poll.
type counts struct {
	labels  []model.LabelSet
	samples []lag.Sample
}

// counts leaves out a series that reads -1 or NaN, as one with no offset does.
func (s *signal) counts(scrapes []scrape) (c counts, err error) {
	for _, scrape := range scrapes {
		for _, found := range scrape.page.levels(s.selector) {
			if isAmount(found.value.Value) {
				c.labels, c.samples = append(c.labels, found.labels), append(c.samples, lag.Sample{At: scrape.page.at, Count: found.value.Value})
			} else {
				err = checkAmount(found.name, found.value.Value)
			}
		}
	}
	switch {
	case len(c.labels) > 0:
		return c, nil
	case err == nil:
		err = s.absence(scrapes)
	}
	return c, s.problem(err)
}

// by sums the series of each partition, as of when the last was read.
func (c counts) by(p partitioning) map[string]lag.Sample {
	sums := map[string]lag.Sample{}
	for i, sample := range c.samples {
		partition := p.of(c.labels[i])
		sum := sums[partition]
		if sum.Count += sample.Count; sample.At.After(sum.At) {
			sum.At = sample.At
		}
		sums[partition] = sum
	}
	return sums
}
