package prometheus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

var errHiddenLimit = errors.New("it counts CFS periods, so it has a limit, but no series says which")

// source is one figure of one worker, for each of its replicas.
type source struct {
	figure figure
	lines  matrix
	err    error // why there are none
}

// replicas is all that is known of one worker over a stretch.
type replicas struct {
	usage, throttled, started source
	limit                     source // has one value more, for the start of the stretch
}

// gauge is one of the figures of a worker, and the two ways to ask for it.
type gauge struct {
	attribute, series string
	of                func(*replicas) *source
	custom            func(lang.WorkerQueries) string
	standard          func(*family, reach) string
	fromStart         bool
}

var gauges = []gauge{
	{
		attribute: "usage_query", series: "container_cpu_usage_seconds_total", standard: (*family).usage,
		of: func(r *replicas) *source { return &r.usage }, custom: func(q lang.WorkerQueries) string { return q.Usage },
	},
	{
		attribute: "throttled_query", series: "container_cpu_cfs_throttled_periods_total", standard: (*family).throttled,
		of: func(r *replicas) *source { return &r.throttled }, custom: func(q lang.WorkerQueries) string { return q.Throttled },
	},
	{
		attribute: "limit_query", series: "container_spec_cpu_quota", standard: (*family).limit, fromStart: true,
		of: func(r *replicas) *source { return &r.limit }, custom: func(q lang.WorkerQueries) string { return q.Limit },
	},
	{
		series: "container_start_time_seconds", standard: (*family).started,
		of: func(r *replicas) *source { return &r.started }, custom: func(lang.WorkerQueries) string { return "" },
	},
}

func (q *inquiry) readWorkers(observations []record.Observation, workers []lang.Worker) {
	all := make([]replicas, len(workers))
	families := familiesOf(workers, q.metrics.CAdvisorLabels.Matchers())
	for _, g := range gauges {
		q.readGauge(g, workers, families, all)
	}
	for i := range observations {
		observations[i].Workers = make([]record.WorkerSample, len(workers))
	}
	for w, worker := range workers {
		keys := slices.Sorted(maps.Keys(all[w].usage.lines))
		for i := range observations {
			observations[i].Workers[w] = q.sample(worker, all[w], keys, i)
		}
	}
}

func (q *inquiry) readGauge(g gauge, workers []lang.Worker, families []*family, all []replicas) {
	stretch := q.stretch
	if g.fromStart {
		stretch = providers.Stretch{Start: stretch.Start.Add(-stretch.Interval), Interval: stretch.Interval, Count: stretch.Count + 1}
	}
	for i, worker := range workers {
		s := g.of(&all[i])
		if s.figure = (figure{worker.ID.Worker, g.attribute}); g.custom(worker.Queries) != "" {
			s.lines = q.askUser(s.figure, g.custom(worker.Queries), stretch)
		} else {
			s.err = fmt.Errorf("it is not set, and cAdvisor has no name for a %s", worker.Target.Kind)
		}
	}
	for _, f := range families {
		members := slices.DeleteFunc(slices.Clone(f.members), func(m member) bool { return g.custom(m.Queries) != "" })
		if len(members) == 0 {
			continue
		}
		found := f.byKey(q.askAbout(figure{name: g.series}, g.standard(f, q.reach.ofCAdvisor()), stretch))
		for _, m := range members {
			s := g.of(&all[m.index])
			s.figure.name = g.series
			q.failed[s.figure] = q.failed[figure{name: g.series}]
			if s.lines, s.err = m.share(found[m.key]); s.err == nil && len(s.lines) == 0 {
				s.err = f.absence(m, g)
			}
		}
	}
}

func (f *family) absence(m member, g gauge) error {
	advice := "have Prometheus scrape cAdvisor"
	if f.labelled != "" {
		advice += " and the pods' kube_pod_labels"
	}
	return fmt.Errorf("%w for %s %q; %s, or set %s", errNoSeries, m.Target.Kind, m.Target.Name, advice, g.attribute)
}

// at gives a replica's value, or the worst of any where that one has no series.
func (s source) at(replica string, i int, worst func(a, b float64) float64) (value record.Maybe[float64]) {
	if s.err != nil {
		return value
	}
	if l := s.lines[replica]; l != nil {
		return l.values[i]
	}
	for _, l := range s.lines {
		if v := l.values[i]; v.Known && !math.IsNaN(v.Value) {
			value = record.Some(worst(value.Or(v.Value), v.Value))
		}
	}
	return value
}

// tighter takes 0 for no limit.
func tighter(a, b float64) float64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

func (q *inquiry) checked(s source, value record.Maybe[float64]) record.Maybe[float64] {
	if s.err != nil {
		q.doubt(s.figure, s.err)
		return record.Maybe[float64]{}
	}
	return q.amount(s.figure, value)
}

// sample describes one interval by its busiest replica.
func (q *inquiry) sample(worker lang.Worker, r replicas, keys []string, i int) record.WorkerSample {
	sample := record.WorkerSample{Worker: worker.ID.Worker, Node: worker.Node}
	var busiest string
	var usage record.Maybe[float64]
	var running int
	for _, key := range keys {
		if v := r.usage.lines[key].values[i]; v.Known && !math.IsNaN(v.Value) {
			if running++; v.Value > usage.Or(math.Inf(-1)) {
				busiest, usage = key, v
			}
		}
	}
	if sample.Usage = scaled[record.Usage](q.checked(r.usage, usage), 1000); sample.Usage.Known {
		sample.Replicas = record.Some(running)
	}
	if started := r.started.at("", i, math.Max); started.Known && worker.WarmUp > 0 {
		sample.WarmingUp = float64(q.stretch.End(i-1).Add(-worker.WarmUp).Unix()) < started.Value
	}
	throttled := r.throttled.at(busiest, i, math.Max)
	sample.Limit = q.limit(r.limit, busiest, i)
	switch unlimited := sample.Limit == record.Some(record.NoLimit); {
	case unlimited && throttled.Value > 0:
		q.doubt(r.limit.figure, errHiddenLimit)
		sample.Limit = record.Maybe[record.Limit]{}
	case unlimited:
		sample.Throttled = record.Some[lang.Share](0) // cAdvisor counts no periods there
		return sample
	}
	sample.Throttled = q.share(r.throttled, throttled)
	return sample
}

// limit is unknown if it changed within the interval.
func (q *inquiry) limit(s source, replica string, i int) record.Maybe[record.Limit] {
	before, after := s.at(replica, i, tighter), q.checked(s, s.at(replica, i+1, tighter))
	if !after.Known || before.Known && before != after {
		return record.Maybe[record.Limit]{}
	}
	const rounding = 1e-6 // 0.07 cores are a hair over 70m
	return record.Some(record.Limit(max(math.Ceil(1000*after.Value-rounding), 0)))
}

func (q *inquiry) share(s source, value record.Maybe[float64]) record.Maybe[lang.Share] {
	// The two rates behind a share may be sampled a little apart.
	const slack = 1.1
	if value = q.checked(s, value); value.Value > slack {
		q.doubt(s.figure, fmt.Errorf("it reads %v, but a share of periods is at most 1", value.Value))
		return record.Maybe[lang.Share]{}
	}
	value.Value = min(value.Value, 1)
	return scaled[lang.Share](value, 1)
}
