package prometheus

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
	"github.com/vrebalance/vrb/state/record"
)

var (
	errSilent   = errors.New("a series that was counting has no sample, so the sum would be too low")
	errTooRare  = errors.New("its series have too few samples for a rate; quotas.interval must be at least the scrape interval")
	errNoEvents = errors.New("it does not count events, so the load is unknown; set events or rate_query")
)

func figureOf(r role, selector lang.Selector) figure {
	return figure{name: fmt.Sprintf("%s = %s", r, selector)}
}

func (q *inquiry) readTraffic(observations []record.Observation) {
	m := q.metrics
	if m.FromCounters() {
		q.readCounters(observations)
		return
	}
	var timed timings
	if m.LatencyQuery == "" {
		timed = q.timings()
	}
	rates := q.rates(timed)
	var backlog, failures values
	if !m.Backlog.IsZero() {
		backlog = q.backlogs()
	}
	if !m.Failures.IsZero() {
		failures = q.eventRates(figureOf(failuresRole, m.Failures), m.Failures)
	}
	f, latencyAt := timed.figure, timed.latencyAt
	if m.LatencyQuery != "" {
		f = figure{name: "latency_query"}
		latencyAt = q.queriedLatency(f)
	}
	var advice error
	for i := range observations {
		traffic := &observations[i].Traffic
		traffic.Rate, traffic.Failures = scaled[lang.Rate](rates.at(i), 1), scaled[lang.Rate](failures.at(i), 1)
		traffic.Backlog = backlog.at(i)
		switch found, err := latencyAt(i); {
		case !q.answered(f):
		case err == nil:
			found.fill(traffic, q.slo.Percentile, q.stretch.Interval)
			advice = cmp.Or(q.edges.advise(found, q.slo), advice)
		case !errors.Is(err, errNoData) || !isIdle(*traffic):
			q.doubt(f, err)
		}
	}
	q.warn(f, advice)
}

func (q *inquiry) rates(timed timings) values {
	switch m := q.metrics; {
	case m.RateQuery != "":
		f := figure{name: "rate_query"}
		return q.amounts(f, q.askUser(f, m.RateQuery, q.stretch).total())
	case !m.Events.IsZero():
		return q.eventRates(figureOf(eventsRole, m.Events), m.Events)
	case m.LatencyQuery != "" || !q.answered(timed.figure):
		return nil
	}
	rates := make(values, q.stretch.Count)
	for i := range rates {
		// Why there is no series is said of the latency.
		if s, err := timed.seriesAt(i); err == nil && len(s.counts) > 0 {
			rates[i] = record.Some(s.counts.Count())
		} else if err == nil {
			q.doubt(figure{name: "the rate of " + timed.figure.name}, errNoEvents)
		}
	}
	return rates
}

func (q *inquiry) amounts(f figure, found values) values {
	checked := make(values, q.stretch.Count)
	for i := range checked {
		checked[i] = q.amount(f, found.at(i))
	}
	return checked
}

// counter is the summed rate of some series, and how well they were sampled.
type counter struct{ rate, fewest values }

func (q *inquiry) counter(f figure, selector string) counter {
	c := counter{fewest: q.ask(f, q.reach.fewestSamples(selector)).total()}
	if c.fewest != nil {
		c.rate = q.ask(f, "sum"+q.reach.rate(selector)).total()
	}
	return c
}

// doubt says why an interval's rate cannot be trusted, where there are series.
func (c counter) doubt(i int) error {
	switch fewest, known := c.fewest.at(i), c.rate.at(i).Known; {
	case fewest == record.Some(0.0) && known:
		return errSilent
	case fewest == record.Some(1.0) && !known:
		return errTooRare
	default:
		return nil
	}
}

func (q *inquiry) eventRates(f figure, selector lang.Selector) values {
	c := q.counter(f, selector.String())
	rates := make(values, q.stretch.Count)
	for i := range rates {
		if err := c.doubt(i); err != nil {
			q.doubt(f, err)
		} else {
			rates[i] = q.amount(f, c.rate.at(i))
		}
	}
	return rates
}

func (q *inquiry) queriedLatency(f figure) func(i int) (latency, error) {
	query := q.metrics.LatencyQuery
	found := q.askUser(f, query, q.stretch).highest()
	// A quantile beyond the last bound comes back as that bound, and only then
	// is it the same as the highest quantile.
	var ceiling, lower, upper values
	if found != nil && quantileForm.MatchString(query) {
		ceiling = q.askUser(f, quantileForm.ReplaceAllString(query, "histogram_quantile(1,"), q.stretch).highest()
		lower, upper = q.queriedEdges(f)
	}
	scale := q.slo.scale()
	window := cmp.Or(q.metrics.Window, longestRange(q.reach.expand(query)))
	return func(i int) (latency, error) {
		switch value := found.at(i); {
		case !value.Known:
			return latency{}, errNoSeries
		case math.IsNaN(value.Value):
			return latency{}, fmt.Errorf("%w: it reads NaN", errNoData)
		default:
			estimate := histogram.Estimate{Value: value.Value * scale, AtLeast: ceiling.at(i) == value}
			switch from, to := lower.at(i), upper.at(i); {
			case from.Known && to.Known && from.Value < to.Value:
				estimate = histogram.Between(from.Value*scale, to.Value*scale, estimate.Value, q.slo.target())
			case estimate.AtLeast && histogram.IsAt(estimate.Value, q.slo.target()):
				estimate.Value = q.slo.target()
			}
			return latency{Estimate: estimate, held: true, window: window}, checkAmount("the result", value.Value)
		}
	}
}
