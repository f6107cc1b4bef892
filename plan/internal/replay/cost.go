package replay

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// cost is what a worker's replicas use together: a shape in the rate, times a
// level that changes with releases.
type cost struct {
	shape
	hours       []hour
	busiestRate float64 // of any reading
	// today is the level now, which has held since the interval at since.
	today float64
	since int
	// rate is the one at which today's level was measured.
	rate float64
	// feared is the use in the busiest hour, should a rise last that is too new or too slight to go by.
	feared float64
}

// shape is 1 at the usual rate, of which share grows with the rate.
type shape struct{ share, usualRate float64 }

func (s shape) at(rate float64) float64 { return max(1-s.share+s.share*rate/s.usualRate, 1e-3) }

// variable is the share of the use at a rate that grows with the rate.
func (s shape) variable(rate float64) float64 { return s.share * rate / s.usualRate / s.at(rate) }

// reading is an interval whose use is what its rate asked for.
type reading struct {
	at        int // an index into the intervals
	rate, use float64
}

func byRate(a, b reading) int { return cmp.Compare(a.rate, b.rate) }

// hour is a typical reading of an hour, and the level that lasts around it.
type hour struct {
	reading
	last    int // the index of its last interval
	lasting float64
}

// fitCost has no hours if no interval shows what the worker's events cost.
func (r *Replay) fitCost(worker int) cost {
	readings := make([]reading, 0, len(r.intervals))
	for t := range r.intervals {
		in := &r.intervals[t]
		if s := &in.samples[worker]; s.measured && !s.warmingUp && !in.queued && in.rate.Value > 0 {
			readings = append(readings, reading{t, float64(in.rate.Value), float64(s.use * s.replicas)})
		}
	}
	if len(readings) == 0 {
		return cost{feared: r.fearedWithoutRates(worker)}
	}
	c := cost{hours: r.typicalHours(readings)}
	c.busiestRate = slices.MaxFunc(readings, byRate).rate
	c.shape = fitShape(c.hours)
	c.findLasting()
	r.findToday(&c, readings)
	return c
}

// typicalHours takes the median cost of a few readings of each hour.
func (r *Replay) typicalHours(readings []reading) (hours []hour) {
	const enough = 9
	var some []reading
	for len(readings) > 0 {
		until := r.intervals[readings[0].at].end.Add(time.Hour)
		n, _ := slices.BinarySearchFunc(readings, until, func(x reading, t time.Time) int { return r.intervals[x.at].end.Compare(t) })
		some = some[:0]
		for i := range min(enough, n) {
			some = append(some, readings[i*n/min(enough, n)])
		}
		slices.SortFunc(some, func(a, b reading) int { return cmp.Compare(a.use/a.rate, b.use/b.rate) })
		hours, readings = append(hours, hour{reading: some[len(some)/2], last: readings[n-1].at}), readings[n:]
	}
	return hours
}

// fitShape is the median over pairs of nearby hours, which a release or a job
// spoils only a few of.
func fitShape(hours []hour) shape {
	const nearby, differs, enough, unvaried = 6, 1.3, 3, 0.9
	s := shape{share: unvaried}
	for _, h := range hours {
		s.usualRate += h.rate / float64(len(hours))
	}
	var shares []float64
	for i, a := range hours {
		for _, b := range hours[max(i-nearby, 0):i] {
			if max(a.rate, b.rate) > differs*min(a.rate, b.rate) {
				slope := (a.use - b.use) / (a.rate - b.rate)
				variable, fixed := max(slope*s.usualRate, 0), max(a.use-slope*a.rate, 0)
				shares = append(shares, variable/max(variable+fixed, 1e-9))
			}
		}
	}
	if len(shares) >= enough {
		s.share = median(shares)
	}
	return s
}

func (c *cost) level(x reading) float64 { return max(x.use, 1e-3) / c.at(x.rate) }

// findLasting takes a running median, which keeps a release's step and drops a job.
func (c *cost) findLasting() {
	const width = 7 // hours
	var levels []float64
	for i := range c.hours {
		first := max(min(i-width/2, len(c.hours)-width), 0)
		levels = levels[:0]
		for _, h := range c.hours[first:min(first+width, len(c.hours))] {
			levels = append(levels, c.level(h.reading))
		}
		c.hours[i].lasting = median(levels)
	}
}

func (c *cost) hourOf(at int) int {
	i, _ := slices.BinarySearchFunc(c.hours, at, func(h hour, at int) int { return h.last - at })
	return min(i, len(c.hours)-1)
}

// levelThen is the lasting level of a reading in an hour. Where a release falls
// in or beside that hour, the reading's own level says on which side it is.
func (c *cost) levelThen(x reading, hour int) float64 {
	const noise = 1.1
	if x.at >= c.since {
		return c.today
	}
	own, lowest, fitting := c.level(x)*noise, math.Inf(1), 0.0
	for _, h := range c.hours[max(hour-1, 0):min(hour+2, len(c.hours))] {
		if lowest = min(lowest, h.lasting); h.lasting <= own {
			fitting = max(fitting, h.lasting)
		}
	}
	return max(lowest, fitting)
}

// growth is what use at a rate and a level comes to today. All of a rise is put
// down to the events, so one that was seen at night counts for more by day.
func (c *cost) growth(rate, level, costlier float64) float64 {
	if c.today <= level*costlier {
		return 1
	}
	const leastVariable = 0.5
	return 1 + (c.today/level-1)*max(c.variable(rate)/max(c.variable(c.rate), leastVariable), 1)
}
