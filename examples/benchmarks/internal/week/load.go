package week

import "math"

type shape string

const (
	steady   shape = "steady"
	daily    shape = "daily"
	weekdays shape = "weekday"
	noisy    shape = "noisy"
)

func (d drawing) drawLoad(needsPeaks bool) {
	s := pick(d.dice, steady, daily, daily, weekdays, weekdays, noisy)
	if s == steady && needsPeaks {
		s = daily
	}
	d.note("%s load", s)
	low, weekend, noise := d.between(0.2, 0.6), 1.0, 0.02
	switch s {
	case steady:
		low, noise = 1, 0.01
	case weekdays:
		weekend = d.between(0.25, 0.6)
	case noisy:
		low, noise = d.between(0.5, 1), d.between(0.08, 0.2)
	case daily:
	}
	busiest, kept, deviation := d.count(9*hour, 21*hour), math.Exp(-1/d.between(2, 30)), 0.0
	for minute := range d.Load {
		at := (d.start + minute) % sevenDays
		deviation = kept*deviation + math.Sqrt(1-kept*kept)*d.NormFloat64()
		load := low + (1-low)*(1+math.Cos(2*math.Pi*float64(at-busiest)/day))/2
		if at >= 5*day {
			load *= weekend
		}
		d.Load[minute] = load * math.Exp(noise*deviation)
	}
	d.drawBursts()
}

func (d drawing) drawBursts() {
	if d.chance(0.35) {
		every, length, factor := pick(d.dice, hour, 6*hour, day), d.count(2, 10), d.between(1.3, 2.5)
		d.note("load ×%.1f for %d min every %d h", factor, length, every/hour)
		d.recur(every, d.IntN(every), length, func(minute int) { d.Load[minute] *= factor })
	}
	if d.chance(0.25) {
		length, factor := int(d.between(5, 3*hour)), d.between(1.5, 3)
		ago := d.count(length, sevenDays)
		d.note("load ×%.1f for %d min once, %s ago", factor, length, age(ago))
		for minute := range length {
			d.Load[d.Minutes()-ago+minute] *= factor
		}
	}
}

// recur visits a stretch of each period, which begins at an offset from midnight.
func (d drawing) recur(period, offset, length int, visit func(minute int)) {
	for minute := range d.Load {
		if (d.start+minute+period-offset)%period < length {
			visit(minute)
		}
	}
}
