package distress

import (
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// Tick is the time from one reading to the next.
	Tick = time.Second
	// A well-sized worker is throttled in some 30% of periods, so it takes
	// nearly all of them to mean starvation.
	starvedShare = 0.9
	// sparsePeriod is twice the usual CFS period. An instance whose periods come
	// more rarely than this idles in between, whatever share was throttled.
	sparsePeriod = 200 * time.Millisecond

	// The more a worker is throttled as a rule, the longer its runs of bad luck
	// are: one at 30% is given three seconds, and a calm one a single tick.
	patiencePerShare = 10 * time.Second
	calmShare        = 0.15
	// MostPatience is such that, with the tick in which it begins, no starvation lasts 5 s.
	MostPatience = 3 * Tick
	// wellSizedShare is taken to be usual until a worker has been seen.
	wellSizedShare = 0.3
	// usualTicks is about how many ticks make up what is usual.
	usualTicks = 30

	// laterGuardRaise multiplies the limit of a worker that [record.FirstGuardRaise] has not relieved.
	laterGuardRaise = 1.5
	// pressedShare marks a worker that will starve next, once the one before it is relieved.
	pressedShare = 0.5
)

// Starvation finds workers that are starved of CPU. The zero value has seen nothing.
type Starvation struct {
	strains map[lang.WorkerID]strain
}

// strain is how one worker has been throttled.
type strain struct {
	last    providers.Reading
	usual   lang.Share    // of periods, while it is not starved
	starved time.Duration // for how long running
	due     time.Duration // how long it must have starved to be raised again; 0 before its first raise
}

// Alarm is a worker that is to be raised by a factor.
type Alarm struct {
	Worker lang.WorkerID
	Factor float64
	Why    string
}

// BeginAt starts an interval. A worker that has been given another limit has not
// yet starved under it, and its next raise is a first one again.
func (d *Starvation) BeginAt(now Readings) {
	strains := make(map[lang.WorkerID]strain, len(now))
	for id, reading := range now {
		s, seen := d.strains[id]
		resized := slices.ContainsFunc(runsOf(s.last, reading), func(r run) bool { return r.from.Limit != r.to.Limit })
		switch {
		case !seen:
			s = strain{last: reading, usual: wellSizedShare}
		case resized:
			s = strain{last: reading, usual: s.usual}
		case len(s.last.Instances) == 0: // otherwise a slow pass's reading, which may be older, would end the count
			s.last = reading
		}
		strains[id] = s
	}
	d.strains = strains
}

// run is two readings of an instance that has not restarted in between.
type run struct{ from, to providers.InstanceReading }

// runsOf pairs the instances of two readings, so that one which comes or goes hides no other.
func runsOf(before, after providers.Reading) (runs []run) {
	earlier := make(map[string]providers.InstanceReading, len(before.Instances))
	for _, from := range before.Instances {
		earlier[from.ID] = from
	}
	for _, to := range after.Instances {
		if from, seen := earlier[to.ID]; seen && Continues(from, to) {
			runs = append(runs, run{from, to})
		}
	}
	return runs
}

// See takes the next readings of any workers, and returns the alarms that they set off.
func (d *Starvation) See(now Readings) []Alarm {
	var alarms []Alarm
	var pressed []lang.WorkerID
	for id, reading := range now {
		s, begun := d.strains[id]
		if !begun || repeats(s.last, reading) {
			continue
		}
		throttled, stretch := starvedStretch(s.last, reading)
		if throttled >= pressedShare {
			pressed = append(pressed, id)
		}
		if stretch == 0 {
			s = strain{usual: s.usual + (throttled-s.usual)/usualTicks}
		} else if factor, raise := s.starve(stretch); raise {
			alarms = append(alarms, Alarm{id, factor, fmt.Sprintf("was throttled in nearly every period for %s", s.starved.Round(Tick))})
		}
		s.last = reading
		d.strains[id] = s
	}
	return append(alarms, knockOn(alarms, pressed)...)
}

// Glance judges a worker by two readings alone, for somebody who has asked for
// ample raises now. It reports whether they tell anything.
func Glance(id lang.WorkerID, before, after providers.Reading) (alarms []Alarm, told bool) {
	const ample = 2
	if !slices.EqualFunc(before.Instances, after.Instances, Continues) || !slices.ContainsFunc(after.Instances, providers.InstanceReading.CountsThrottling) || repeats(before, after) {
		return nil, false
	}
	throttled, stretch := starvedStretch(before, after)
	alarm := Alarm{id, ample, fmt.Sprintf("is throttled in %.0f%% of periods", 100*throttled)}
	if stretch > 0 { // which hides how much it lacks
		alarm.Factor *= ample
	}
	if throttled >= pressedShare {
		alarms = append(alarms, alarm)
	}
	return alarms, true
}

// knockOn raises the pressed workers of a topology in which a first raise was not
// enough. That is more load rather than bad luck, and it will reach them too.
func knockOn(alarms []Alarm, pressed []lang.WorkerID) (more []Alarm) {
	for _, id := range pressed {
		overloaded := slices.ContainsFunc(alarms, func(a Alarm) bool { return a.Worker.Topology == id.Topology && a.Factor == laterGuardRaise })
		if overloaded && !slices.ContainsFunc(alarms, func(a Alarm) bool { return a.Worker == id }) {
			more = append(more, Alarm{id, laterGuardRaise, "was throttled in most periods while another worker of its topology starved"})
		}
	}
	return more
}

// repeats reports whether some replica's counters have not been renewed between
// two readings. A kubelet's are renewed only every 10 to 20 s.
func repeats(before, after providers.Reading) bool {
	return slices.ContainsFunc(runsOf(before, after), func(r run) bool { return r.to.Counters.Known && r.from.Counters == r.to.Counters })
}

// starve adds a stretch of starvation, and reports whether a raise is due.
func (s *strain) starve(stretch time.Duration) (factor float64, raise bool) {
	const jitter = Tick / 4 // of a real clock
	due, factor := s.due, laterGuardRaise
	if due == 0 {
		due, factor = s.patience(), record.FirstGuardRaise
	}
	if s.starved += stretch; s.starved < due-jitter {
		return 0, false
	}
	s.due = s.starved + Tick
	return factor, true
}

func (s *strain) patience() time.Duration {
	if s.usual < calmShare {
		return Tick
	}
	return min(max(time.Duration(float64(s.usual)*float64(patiencePerShare)), 2*Tick), MostPatience)
}

// starvedStretch gives the most throttled replica's share of periods between two
// readings, and the time between them if it starved throughout.
func starvedStretch(before, after providers.Reading) (throttled lang.Share, stretch time.Duration) {
	for _, r := range runsOf(before, after) {
		from, to := r.from, r.to
		share := Between(from, to).Throttled.Value
		if throttled = max(throttled, share); share < starvedShare {
			continue
		}
		elapsed := to.Counters.Value.At.Sub(from.Counters.Value.At)
		if to.Counters.Value.Periods-from.Counters.Value.Periods >= uint64(elapsed/sparsePeriod) {
			return throttled, min(elapsed, Tick*3/2) // a late look is still only one
		}
	}
	return throttled, 0
}
