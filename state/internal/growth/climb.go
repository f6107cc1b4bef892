// Package growth tells a running total from a rate that rises.
//
// The shape alone cannot: a load test climbs just as a counter does. So a column
// is called a total only on the evidence of another, or of an impossible size.
package growth

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/vrebalance/vrb/state/record"
)

// Point is one interval of a column.
type Point struct {
	At    time.Time
	Value float64
	// Beside is what a real rate would move with: the millicores used for a
	// rate of events, and the rate of events for the others.
	Beside record.Maybe[float64]
	Most   float64 // for use, the limit or else the machine
	Pinned bool    // for a rate of events, that use had no room to follow
}

// Climb is a column that falls only as a counter does when it is reset.
type Climb struct {
	points []Point
	rises  int
	// Of the stretches between resets, the longest from its first rise to its last.
	longest      time.Duration
	longestRises int
}

const (
	leastRises    = 3
	risesPerReset = 4
	// resetSteps is how many usual rises a reset undoes, at least, where it is
	// only one of several replicas that restarts.
	resetSteps = 3
)

// ClimbOf takes points in order of time.
func ClimbOf(points []Point) (c Climb, climbs bool) {
	c.points = points
	var rises, falls []float64
	var began time.Time
	var run, resets int
	for i := 1; i < len(points); i++ {
		switch now, before := points[i], points[i-1]; {
		case now.Value > before.Value:
			if run++; run == 1 {
				began = now.At
			}
			if length := now.At.Sub(began); length > c.longest {
				c.longest, c.longestRises = length, run
			}
			rises = append(rises, now.Value-before.Value)
		case now.Value < before.Value:
			if run, resets = 0, resets+1; now.Value > before.Value/2 {
				falls = append(falls, before.Value-now.Value)
			}
		}
	}
	if c.rises = len(rises); c.rises < max(leastRises, risesPerReset*resets) {
		return c, false
	}
	slices.Sort(rises)
	return c, len(falls) == 0 || slices.Min(falls) >= resetSteps*rises[len(rises)/2]
}

// isSteady is false of a few steps in a column that is otherwise flat.
func (c Climb) isSteady() bool {
	const many = 30
	return c.rises >= many || 2*c.rises >= len(c.points)-1
}

func (c Climb) count(match func(Point) bool) (n int) {
	for _, p := range c.points {
		if match(p) {
			n++
		}
	}
	return n
}

// fit says how the column beside a climb moves with it.
type fit struct {
	known bool
	// These are correlations, with the climb's values and with its rises.
	withValues, withRises float64
	// These compare the third of the intervals with the highest values to that with the lowest.
	growth, growthBeside float64
}

func (c Climb) fit() (f fit) {
	var values, rises, beside []float64
	for i := 1; i < len(c.points); i++ {
		if now, before := c.points[i], c.points[i-1]; now.Beside.Known && now.Value >= before.Value {
			values, beside = append(values, now.Value), append(beside, now.Beside.Value)
			rises = append(rises, (now.Value-before.Value)/now.At.Sub(before.At).Seconds())
		}
	}
	if len(values) < leastRises {
		return f
	}
	f = fit{known: true, withValues: correlation(values, beside), withRises: correlation(rises, beside)}
	stat.SortWeighted(values, beside)
	f.growth, f.growthBeside = growthOf(values), growthOf(beside)
	return f
}

// correlation is 0 with a constant.
func correlation(x, y []float64) float64 {
	if r := stat.Correlation(x, y, nil); !math.IsNaN(r) {
		return r
	}
	return 0
}

func growthOf(values []float64) float64 {
	third := len(values) / 3
	return stat.Mean(values[len(values)-third:], nil) / max(stat.Mean(values[:third], nil), math.SmallestNonzeroFloat64)
}

// follows allows for a worker whose use is mostly overhead.
func (f fit) follows() bool {
	return f.withValues > 0.5 && f.growthBeside-1 >= min(0.05, (f.growth-1)/10)
}

func (f fit) followsClosely() bool { return f.follows() && f.withValues > 0.95 }

// followsRises is true where the rises leave far less unexplained than the values do.
func (f fit) followsRises() bool {
	const rounding = 1e-3
	return f.withRises > 0.9 && 1-f.withValues > max(3*(1-f.withRises), rounding)
}
