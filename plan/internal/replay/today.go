package replay

import (
	"cmp"
	"slices"
	"time"
)

const (
	// few readings are enough to outvote a stray one.
	few = 5
	// alike is the factor within which two levels may be one.
	alike = 1.25
)

// precedent is what the record says of a level of cost.
type precedent int

const (
	unprecedented precedent = iota // so it is a release
	ambiguous                      // it came and went once: a job, or a release that was rolled back
	habitual                       // so it is a job
)

// findToday goes by the last few readings under a load that says anything, and
// passes over those of a job. A rise that it cannot be sure of is only feared.
func (r *Replay) findToday(c *cost, all []reading) {
	const slight = 0.1
	busiest := slices.MaxFunc(c.hours, func(a, b hour) int { return byRate(a.reading, b.reading) }).rate
	telling := slices.DeleteFunc(slices.Clone(all), func(x reading) bool { return x.rate < slight*busiest })
	for {
		spell := c.lastSpell(telling, r.tuned.Replay.Costlier)
		if spell == 0 || r.precedentOf(c, c.today, telling) == unprecedented {
			break
		}
		telling = telling[:spell]
	}

	newest, usual := all[len(all)-1], c.today
	if newest.rate < slight*busiest {
		usual = c.levelAtRatesLike(newest)
	}
	if level := c.level(newest); level > alike*usual && r.precedentOf(c, level, all) != habitual {
		c.feared = level / usual * c.today * c.at(busiest)
	}
}

// lastSpell sets today's level, and gives the index of the reading since which it has held.
func (c *cost) lastSpell(readings []reading, tolerance float64) int {
	newest := slices.Clone(readings[max(len(readings)-few, 0):])
	slices.SortFunc(newest, func(a, b reading) int { return cmp.Compare(c.level(a), c.level(b)) })
	c.today, c.rate = c.level(newest[len(newest)/2]), newest[len(newest)/2].rate
	first := len(readings) - 1
	for i := first; i >= 0 && first-i <= few; i-- {
		if c.level(readings[i])*tolerance >= c.today {
			first = i
		}
	}
	c.since = readings[first].at
	return first
}

// precedentOf counts the times that a level came and went, whole hours before the
// last reading within a day, or whole days before it.
func (r *Replay) precedentOf(c *cost, level float64, readings []reading) precedent {
	now := &r.intervals[readings[len(readings)-1].at]
	leeway := time.Duration(3 * now.seconds * float64(time.Second))
	var hours, days, lower int
	var ended, anHourAgo bool
	for _, x := range slices.Backward(readings) {
		if c.level(x)*alike < level {
			lower++
			ended = ended || lower >= few
			continue
		}
		lower = 0
		// Drift comes near a slight rise, and must not pass for it.
		const mostOfTheWay = 0.7
		if usual := c.hours[c.hourOf(x.at)].lasting; !ended || c.level(x) < usual+mostOfTheWay*(level-usual) {
			continue
		}
		switch ago := now.end.Sub(r.intervals[x.at].end); {
		case (ago-ago.Round(day)).Abs() <= leeway && ago > leeway:
			days, ended = days+1, false
		case (ago-ago.Round(time.Hour)).Abs() <= leeway && ago > leeway && ago < day:
			hours, ended, anHourAgo = hours+1, false, anHourAgo || ago.Round(time.Hour) == time.Hour
		}
	}
	switch {
	case days > 1 || hours > 1:
		return habitual
	case days == 1 || anHourAgo:
		return ambiguous
	default:
		return unprecedented
	}
}

// levelAtRatesLike is the usual level under a load like a reading's, or its own if there was none.
func (c *cost) levelAtRatesLike(x reading) float64 {
	var levels []float64
	for _, h := range c.hours {
		if max(h.rate, x.rate) < alike*min(h.rate, x.rate) {
			levels = append(levels, c.level(h.reading))
		}
	}
	if len(levels) == 0 {
		return c.level(x)
	}
	return median(levels)
}

// fearedWithoutRates scales a worker's peak by how far its use is above that of this time on every earlier day.
func (r *Replay) fearedWithoutRates(worker int) float64 {
	now := &r.intervals[len(r.intervals)-1]
	useIn := func(in *interval) float64 { return float64(in.samples[worker].use * in.samples[worker].replicas) }
	var peak, usual float64
	for t := range r.intervals {
		in := &r.intervals[t]
		ago := now.end.Sub(in.end)
		peak = max(peak, useIn(in))
		if ago > day/2 && (ago-ago.Round(day)).Abs().Seconds() <= few*now.seconds {
			usual = max(usual, useIn(in))
		}
	}
	if usual == 0 || useIn(now) <= alike*usual {
		return 0
	}
	return peak * useIn(now) / usual
}
