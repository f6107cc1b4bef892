package state

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// grid cuts time into intervals. Panels have steps of their own, so their
// samples need not meet, and an observation needs them all. It counts in milliseconds.
type grid struct {
	anchor int64 // the end of one interval
	window int64
	stated bool
}

// gridOf takes the longest step of any series, and that series' times, unless
// the configured interval is longer.
func gridOf(picks []*pick, stated, interval time.Duration) grid {
	coarsest := slices.MaxFunc(picks, func(a, b *pick) int { return cmp.Compare(a.step, b.step) })
	g := grid{window: cmp.Or(stated.Milliseconds(), max(coarsest.step, interval.Milliseconds(), 1)), stated: stated != 0}
	if coarsest.step >= g.window {
		g.anchor = coarsest.samples[0].at
	}
	return g
}

// medianStep is 0 for samples of one time. A long step is rounded to the second.
func medianStep(samples []sample) int64 {
	var steps []int64
	for i := 1; i < len(samples); i++ {
		if step := samples[i].at - samples[i-1].at; step > 0 {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	step := steps[(len(steps)-1)/2]
	if step > 5000 {
		step = (step + 500) / 1000 * 1000
	}
	return min(step, largestCount*1000)
}

// endOf gives the end of the interval that a sample is for. One that is late by
// less than half of its step still counts as on time.
func (g grid) endOf(s sample, step int64) int64 {
	at := s.at - max(min(step, g.window)-1, 0)/2
	return at + ((g.anchor-at)%g.window+g.window)%g.window
}

// values yields a pick's value for each interval that has one, by the interval's end.
func (g grid) values(p *pick) iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		var known []float64
		for i, s := range p.samples {
			if !math.IsNaN(s.value) {
				known = append(known, s.value)
			}
			end := g.endOf(s, p.step)
			if i+1 < len(p.samples) && g.endOf(p.samples[i+1], p.step) == end || len(known) == 0 {
				continue
			}
			if value, ok := p.Measure.combine(known); ok && !yield(end, value) {
				return
			}
			known = known[:0]
		}
	}
}

// combine gives one interval's value from its samples, in order of time.
func (m Measure) combine(values []float64) (value float64, known bool) {
	switch m {
	case Latency: // percentiles have no mean, and the highest errs on the safe side
		return slices.Max(values), true
	case Backlog:
		return values[len(values)-1], true
	case Limit:
		return values[0], slices.Min(values) == slices.Max(values)
	default:
		for i, v := range values {
			value += (v - value) / float64(i+1)
		}
		return value, true
	}
}

func (g grid) observations(picks []*pick, topology *lang.Topology) ([]record.Observation, error) {
	intervals, workers := map[int64]int{}, map[string]bool{}
	for _, p := range picks {
		for end := range g.values(p) {
			intervals[end] = 0
		}
		if p.Worker != "" {
			workers[p.Worker] = true
		}
	}
	if len(intervals) == 0 {
		return nil, errors.New("the chosen series have no values")
	}
	if int64(len(intervals))*int64(len(workers)) > mostValues {
		return nil, errValues
	}
	names := slices.Sorted(maps.Keys(workers))
	observations := make([]record.Observation, len(intervals))
	for i, end := range slices.Sorted(maps.Keys(intervals)) {
		intervals[end] = i
		observations[i] = record.Observation{
			Topology: topology.Name, End: time.UnixMilli(end).UTC(), Window: time.Duration(g.window) * time.Millisecond,
			Workers: make([]record.WorkerSample, len(names)),
		}
		if end < 0 || observations[i].End.Year() > 9999 {
			return nil, fmt.Errorf("an interval would end at %s, outside the years 1970 to 9999", observations[i].End.Format(time.DateTime))
		}
	}
	for _, p := range picks {
		worker, _ := slices.BinarySearch(names, p.Worker)
		percentile := p.percentile(topology.SLO)
		for end, value := range g.values(p) {
			if o := &observations[intervals[end]]; p.Measure.isOfWorker() {
				p.setWorker(&o.Workers[worker], value)
			} else {
				p.setTraffic(&o.Traffic, value, percentile)
			}
		}
		for i := 0; p.fixed != 0 && i < len(observations); i++ {
			p.setWorker(&observations[i].Workers[worker], p.fixed)
		}
	}
	for i := range observations {
		observations[i].Workers = slices.DeleteFunc(observations[i].Workers, func(w record.WorkerSample) bool { return w.Worker == "" })
	}
	return observations, nil
}

func (p *pick) setTraffic(t *record.Traffic, value float64, percentile lang.Percentile) {
	switch p.Measure {
	case Latency:
		t.Latency, t.Percentile = record.Some(record.Milliseconds(value)), record.Some(percentile)
	case Rate:
		t.Rate = record.Some(lang.Rate(value))
	case Backlog:
		t.Backlog = record.Some(value)
	default:
		t.Failures = record.Some(lang.Rate(value))
	}
}

// setWorker keeps the highest of a worker's series, since it is sized for its busiest replica.
func (p *pick) setWorker(w *record.WorkerSample, value float64) {
	w.Worker = p.Worker
	switch p.Measure {
	case Usage:
		w.Usage = record.Some(max(w.Usage.Value, record.Usage(value)))
	case Throttled:
		w.Throttled = record.Some(max(w.Throttled.Value, lang.Share(value)))
	default:
		limit := record.NoLimit
		if isFinite(value) {
			limit = record.Limit(math.Ceil(value))
		}
		if !w.Limit.Known || w.Limit.Value.Below(limit) {
			w.Limit = record.Some(limit)
		}
	}
}

// warnings tell of samples that were combined, and of series that never meet.
func (g grid) warnings(picks []*pick) (warnings []string) {
	var first, finest *pick
	for _, p := range picks {
		if p.fixed != 0 {
			continue
		}
		if !slices.ContainsFunc(p.samples, func(s sample) bool { return !math.IsNaN(s.value) }) {
			warnings = append(warnings, fmt.Sprintf("%s has no values", p))
			continue
		}
		if first = cmp.Or(first, p); !g.meet(first, p) {
			warnings = append(warnings, fmt.Sprintf("%s and %s have no time in common; export the same range, in the same zone", first, p))
		}
		if p.step > 0 && p.step < g.window && (finest == nil || p.step < finest.step) {
			finest = p
		}
	}
	if finest != nil && !g.stated {
		warnings = append(warnings, fmt.Sprintf("samples %gs apart were combined into intervals of %gs; -window sets another length",
			float64(finest.step)/1000, float64(g.window)/1000))
	}
	return warnings
}

func (g grid) meet(a, b *pick) bool {
	begins := func(p *pick) int64 { return g.endOf(p.samples[0], p.step) }
	ends := func(p *pick) int64 { return g.endOf(p.samples[len(p.samples)-1], p.step) }
	return begins(a) <= ends(b) && begins(b) <= ends(a)
}
