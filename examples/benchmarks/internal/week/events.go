package week

import "fmt"

func (d drawing) drawEvents() {
	if d.chance(0.35) {
		d.drawJob("nightly", day, d.count(0, 5*hour), int(d.between(8, 2*hour)))
	}
	if d.chance(0.2) {
		d.drawJob("hourly", hour, d.IntN(hour), d.count(1, 6))
	}
	if d.chance(0.4) {
		d.drawRelease()
	}
	if d.chance(0.3) {
		d.drawReplicas()
	}
	if d.chance(0.4) {
		d.drawGaps()
	}
}

// drawJob adds work at the same rate of events.
func (d drawing) drawJob(name string, period, offset, length int) {
	k := d.anyWorker()
	if d.chance(0.5) {
		extra := d.between(100, 800)
		d.note("%s +%.0fm for %d min %s", k.Name, extra, length, name)
		d.recur(period, offset, length, func(minute int) { k.overhead[minute] = extra })
		return
	}
	factor := d.between(1.5, 6)
	d.note("%s cost ×%.1f for %d min %s", k.Name, factor, length, name)
	d.recur(period, offset, length, func(minute int) { k.job[minute] = factor })
}

func (d drawing) drawRelease() {
	k, ago, factor := d.anyWorker(), d.changedAgo(), pick(d.dice, d.between(1.2, 2), d.between(1.2, 2), d.between(0.4, 0.8))
	d.note("%s release ×%.1f %s ago", k.Name, factor, age(ago))
	for minute := d.Minutes() - ago; minute < d.Minutes(); minute++ {
		k.release[minute] = factor
	}
}

func (d drawing) drawReplicas() {
	k, ago := d.anyWorker(), d.changedAgo()
	counts := pick(d.dice, [2]int{2, 1}, [2]int{3, 2}, [2]int{4, 2}, [2]int{6, 2}, [2]int{4, 3}, [2]int{1, 2}, [2]int{2, 3}, [2]int{2, 4})
	d.note("%s from %d replicas to %d %s ago", k.Name, counts[0], counts[1], age(ago))
	for minute := range k.replicas {
		if k.replicas[minute] = counts[0]; minute >= d.Minutes()-ago {
			k.replicas[minute] = counts[1]
		}
	}
}

func (d drawing) changedAgo() int { return pick(d.dice, 20, d.count(day, 6*day)) }

// drawGaps spares the first minute and the last hour, so the record is long enough and fresh.
func (d drawing) drawGaps() {
	for range d.count(1, 3) {
		length := int(d.between(3, 4*hour))
		from := d.count(1, d.Minutes()-hour-length)
		d.gaps = append(d.gaps, span{from, from + length})
		d.note("gap of %d min %s ago", length, age(d.Minutes()-from))
	}
}

func age(minutes int) string {
	if minutes < 3*hour {
		return fmt.Sprint(minutes, " min")
	}
	return fmt.Sprintf("%.1f d", float64(minutes)/day)
}
