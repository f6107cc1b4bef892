package history

import (
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Implausibility is why a use of CPU cannot be true.
type Implausibility string

// The implausibilities.
const (
	Plausible Implausibility = ""
	NoUse     Implausibility = "no use while events flow"
	OverLimit Implausibility = "a use far over its limit"
)

// Disbelieve makes a use unknown if it cannot be true, and says why.
func Disbelieve(s *record.WorkerSample, rate record.Maybe[lang.Rate]) Implausibility {
	// Counters are not read at an interval's very ends, and rounding matters to small limits.
	const farOver, rounding = 1.25, 10
	why := Plausible
	switch limit := s.Limit.Value; {
	case !s.Usage.Known:
	case s.Usage.Value <= 0 && rate.Value > 0:
		why = NoUse
	case limit != record.NoLimit && s.Usage.Value > farOver*record.Usage(limit)+rounding:
		why = OverLimit
	}
	if why != Plausible {
		s.Usage = record.Maybe[record.Usage]{}
	}
	return why
}

// A counter that is reset, swapped or summed twice reads as a leap in the rate.
// Believed, it would make events look cheap and so call for a cut, or else claim
// a whole node for a day.
const (
	// Leap is this many times the highest rate so far.
	Leap = 3
	// felt is the growth in the use of CPU that bears a leap out, and absurd a leap that nothing does.
	felt, absurd = 1.25, 1e5
	// patience is how many intervals running it takes to be believed all the same.
	patience = 5
)

// doubtLeaps makes unknown the rates that nothing else bears out.
func (r *Record) doubtLeaps() {
	var highest Interval
	var running int
	var doubted bool
	for _, intervals := range [][]Interval{r.Peaks, r.Recent} {
		for i, in := range intervals {
			if running++; !in.leapsAlone(highest) {
				running = 0
			}
			if running > 0 && running < patience {
				intervals[i].DoubtedRate, intervals[i].Rate, doubted = in.Rate.Value, record.Maybe[lang.Rate]{}, true
			} else if in.Rate.Value > highest.Rate.Value {
				highest, running = in, 0
			}
		}
	}
	if doubted {
		r.Hours = capped(r.Hours, highest.Rate.Value)
	}
}

func (in Interval) leapsAlone(from Interval) bool {
	switch {
	case from.Rate.Value == 0 || in.Rate.Value <= Leap*from.Rate.Value:
		return false
	case in.Rate.Value > absurd*max(from.Rate.Value, 1):
		return true
	}
	before, after := totalUsage(from.Workers), totalUsage(in.Workers)
	return before.Known && after.Known && after.Value < felt*before.Value && !in.Missed() && !in.any(IsSaturated)
}

func capped(hours []record.Hour, most lang.Rate) []record.Hour {
	hours = slices.Clone(hours)
	for i := range hours {
		h := &hours[i]
		h.MedianRate, h.HighRate, h.Busiest.Rate.Value = min(h.MedianRate, most), min(h.HighRate, most), min(h.Busiest.Rate.Value, most)
	}
	return hours
}
