package prometheus

import (
	"maps"
	"math"
	"slices"

	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
	"github.com/vrebalance/vrb/state/record"
)

// timings is what a latency selector picks over a stretch, added up by the
// server. Only the parts of one kind of series are set.
type timings struct {
	*inquiry
	figure figure

	count     counter
	sum       values
	buckets   matrix // rates by bound
	sharers   matrix // how many series have each bound
	quantiles matrix
	native    []*model.SampleHistogram
	gauge     values
}

// timings tries each kind of series in turn. A query that picks nothing costs
// the server little.
func (q *inquiry) timings() timings {
	selector := q.metrics.Latency
	t := timings{inquiry: q, figure: figureOf(latencyRole, selector)}
	family, matchers := familyOf(selector), selector.Matchers(model.BucketLabel, model.QuantileLabel)
	ask := func(expression string) matrix { return q.ask(t.figure, expression) }

	if t.count = q.counter(t.figure, selecting(family+countSuffix, matchers)); t.count.fewest == nil {
		t.count = q.counter(t.figure, selecting(family+bucketSuffix, matchers, `le="+Inf"`))
	}
	if t.count.fewest != nil && q.slo.Percentile == lang.Mean {
		t.sum = ask("sum" + q.reach.rate(selecting(family+sumSuffix, matchers))).total()
		return t
	}
	rates := q.reach.rate(selecting(family+bucketSuffix, matchers))
	if t.buckets = ask("sum by (le) " + rates); len(t.buckets) > 0 {
		t.sharers = ask("count by (le) " + rates)
		return t
	}
	if t.quantiles = ask("max by (quantile) (" + q.reach.last(selecting(family, matchers, `quantile!=""`)) + ")"); len(t.quantiles) > 0 {
		return t
	}
	plain := selecting(family, matchers)
	if t.native = ask("sum" + q.reach.rate(plain)).native(); t.native != nil {
		t.count = counter{fewest: ask("min(" + over("count_over_time", plain, q.reach.interval) + ")").total(), rate: make(values, q.stretch.Count)}
		for i, h := range t.native {
			t.count.rate[i].Known = h != nil
		}
		return t
	}
	t.gauge = ask("max(" + q.reach.last(plain) + ")").total()
	return t
}

// seriesAt gives one interval as a series whose counts are rates.
func (t timings) seriesAt(i int) (s series, err error) {
	if err := t.count.doubt(i); err != nil {
		return s, err
	}
	s.name, s.value, s.sum = familyOf(t.metrics.Latency), t.gauge.at(i), t.sum.at(i)
	if s.quantiles, err = t.quantiles.byNumber(model.QuantileLabel, i); err != nil {
		return s, err
	}
	switch count := t.count.rate.at(i); {
	case t.native != nil && t.native[i] != nil:
		s.totals = totalsOf(t.native[i])
	case len(t.buckets) > 0:
		s.counts, err = t.sharedBuckets(i)
	case count.Known:
		s.counts = countOf(count.Value)
	}
	if err == nil && len(s.counts) == 0 && len(s.quantiles) == 0 && !s.value.Known {
		err = errNoSeries
	}
	if err == nil {
		err = checkAmount(s.name, s.counts.Count())
	}
	return s, err
}

// sharedBuckets keeps the bounds that every series has, since only there is
// the sum whole.
func (t timings) sharedBuckets(i int) (histogram.Buckets, error) {
	rates, err := t.buckets.byNumber(model.BucketLabel, i)
	if err != nil {
		return nil, err
	}
	sharers, err := t.sharers.byNumber(model.BucketLabel, i)
	all := sharers[math.Inf(1)]
	var buckets histogram.Buckets
	for _, bound := range slices.Sorted(maps.Keys(rates)) {
		if all > 0 && sharers[bound] == all {
			buckets = append(buckets, histogram.Bucket{UpperBound: bound, Count: rates[bound]})
		}
	}
	return buckets, err
}

func (t timings) latencyAt(i int) (latency, error) {
	s, err := t.seriesAt(i)
	if err != nil {
		return latency{}, err
	}
	r := reading{series: []series{s}}
	if len(s.counts) > 0 {
		r.gains = []gain{{totals: s.totals}}
	}
	var found latency
	if len(t.buckets) > 0 {
		found, err = fromBuckets(r, t.slo)
	} else {
		found, err = latencyOf(r, t.slo, t.metrics)
	}
	found.native = t.native != nil
	if t.count.fewest.at(i) == record.Some(1.0) {
		found.window = max(found.window, t.reach.wide)
	}
	return found, err
}
