package growth

import "time"

// Kind is what a climb turns out to be.
type Kind int

// The kinds.
const (
	Ramp    Kind = iota // a real rate, or too few rises to suspect
	Unclear             // nothing else in the file says which
	Total
)

// Finding is a kind, with the evidence for a [Total].
type Finding struct {
	Kind     Kind
	Evidence string
}

const (
	// suspectRises is how many it takes before chance is a poor explanation.
	suspectRises = 8
	// day is longer than a measured rate goes with no dip.
	day = 24 * time.Hour
)

func (c Climb) outlastsADay() bool { return c.longest >= day && c.longestRises >= suspectRises }

func (c Climb) unclear() Finding {
	if c.rises < suspectRises {
		return Finding{Kind: Ramp}
	}
	return Finding{Kind: Unclear}
}

// OfUse judges a climb of CPU use.
func OfUse(c Climb) Finding {
	const slack = 1.25 // for a burst, and for counters that are read late
	switch f := c.fit(); {
	case c.isSteady() && c.count(func(p Point) bool { return p.Value > slack*p.Most }) >= leastRises:
		return Finding{Total, "it passes what the limit or the machine allows"}
	case c.rises >= suspectRises && f.followsRises():
		return Finding{Total, "it is its rises that follow the rate of events"}
	case f.follows():
		return Finding{Kind: Ramp}
	default:
		return c.unclear() // a leak makes use creep up under a steady load
	}
}

// OfRate judges a climb of the rate of events.
func OfRate(c Climb) Finding {
	const mostPerMillicore, oneCore = 1000, 1000 // a microsecond for each event
	f := c.fit()
	pinned := 2*c.count(func(p Point) bool { return p.Pinned }) > len(c.points)
	tooMany := 2*c.count(func(p Point) bool { return p.Value > mostPerMillicore*max(p.Beside.Value, oneCore) }) > len(c.points)
	switch {
	case !c.isSteady():
		return Finding{Kind: Ramp}
	case c.rises >= suspectRises && f.followsRises():
		return Finding{Total, "it is its rises that the use of CPU follows"}
	case f.followsClosely():
		return Finding{Kind: Ramp}
	case tooMany:
		return Finding{Total, "it passes a million events a second for each core known to be in use"}
	case c.outlastsADay():
		return Finding{Total, "that goes on for over a day with no use of CPU to match"}
	case f.follows():
		return Finding{Kind: Ramp}
	case f.known && !pinned && c.rises >= suspectRises && f.growth >= 2:
		return Finding{Total, "the use of CPU does not grow with it"}
	default:
		return c.unclear()
	}
}

// OfFailures judges a climb of the rate of failures.
func OfFailures(c Climb) Finding {
	var busiest float64
	for _, p := range c.points {
		busiest = max(busiest, p.Beside.Value)
	}
	switch {
	case c.fit().followsClosely():
		return Finding{Kind: Ramp}
	case busiest > 0 && c.count(func(p Point) bool { return p.Value > 2*busiest }) >= leastRises: // retries can fail an event twice
		return Finding{Total, "it passes twice the highest rate of events"}
	case c.outlastsADay():
		return Finding{Total, "that goes on for over a day"}
	default:
		return c.unclear()
	}
}
