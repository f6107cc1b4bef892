package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/growth"
	"github.com/vrebalance/vrb/state/record"
)

// rateColumn is a column that a running total can be mistaken for.
type rateColumn struct {
	topology, worker string
	measure          Measure
}

func (c rateColumn) String() string {
	owner := fmt.Sprintf("topology %q", c.topology)
	if c.worker != "" {
		owner = fmt.Sprintf("worker %q in %s", c.worker, owner)
	}
	return fmt.Sprintf("column %s of %s", measureColumns[c.measure], owner)
}

func (c rateColumn) fix() string {
	if c.measure == Usage {
		return "give each interval's own use: the total's rise over the interval's length, as rate() gives it"
	}
	return "give events a second: the total's rise over the interval's length, as rate() gives it"
}

// totalsCheck refuses the rate columns that hold a running total, and warns of those that may.
type totalsCheck struct {
	config *lang.Config
	// describe gives a column's name as the user knows it, and whether that is a counter's.
	describe func(rateColumn) (name string, counter bool)

	mistakes mistakes
	warnings []string
}

// run takes observations by topology and then by time.
func (c *totalsCheck) run(observations []record.Observation) (warnings []string, err error) {
	for len(observations) > 0 {
		end := slices.IndexFunc(observations, func(o record.Observation) bool { return o.Topology != observations[0].Topology })
		if end < 0 {
			end = len(observations)
		}
		c.topology(observations[:end])
		observations = observations[end:]
	}
	return c.warnings[:min(len(c.warnings), mistakesShown)], c.mistakes.err()
}

func (c *totalsCheck) topology(observations []record.Observation) {
	name := observations[0].Topology
	ofWorkers, totals := c.uses(observations), map[string]bool{}
	for _, worker := range slices.Sorted(maps.Keys(ofWorkers)) {
		totals[worker] = c.judge(rateColumn{name, worker, Usage}, ofWorkers[worker], growth.OfUse)
	}
	var rates, failures []growth.Point
	for _, o := range observations {
		if o.Rate.Known {
			rates = append(rates, ratePoint(o, totals))
		}
		if o.Failures.Known {
			failures = append(failures, growth.Point{At: o.End, Value: float64(o.Failures.Value), Beside: floatOf(o.Rate)})
		}
	}
	c.judge(rateColumn{topology: name, measure: Rate}, rates, growth.OfRate)
	c.judge(rateColumn{topology: name, measure: Failures}, failures, growth.OfFailures)
}

func (c *totalsCheck) uses(observations []record.Observation) map[string][]growth.Point {
	machine, points := c.largestNode(), map[string][]growth.Point{}
	for _, o := range observations {
		for _, w := range o.Workers {
			if !w.Usage.Known {
				continue
			}
			most := machine
			if limit := w.Limit.Or(record.NoLimit); limit != record.NoLimit {
				most = lang.Millicores(limit)
			}
			points[w.Worker] = append(points[w.Worker], growth.Point{At: o.End, Value: float64(w.Usage.Value), Beside: floatOf(o.Rate), Most: float64(most)})
		}
	}
	return points
}

// largestNode is the most that a worker with no limit can use.
func (c *totalsCheck) largestNode() (most lang.Millicores) {
	const unstated = 256_000
	for _, node := range c.config.Nodes {
		most = max(most, cmp.Or(node.CPU, unstated))
	}
	return cmp.Or(most, unstated)
}

// ratePoint sets a rate beside the use of the workers whose column is no total itself.
func ratePoint(o record.Observation, totals map[string]bool) growth.Point {
	const nearlyAll = 0.9
	p := growth.Point{At: o.End, Value: float64(o.Rate.Value)}
	for _, w := range o.Workers {
		if !w.Usage.Known || totals[w.Worker] {
			continue
		}
		use, limit := float64(w.Usage.Value), w.Limit.Or(record.NoLimit)
		p.Beside = record.Some(p.Beside.Value + use*float64(w.Replicas.Or(1)))
		p.Pinned = p.Pinned || limit != record.NoLimit && use >= nearlyAll*float64(limit)
	}
	return p
}

func floatOf(rate record.Maybe[lang.Rate]) record.Maybe[float64] {
	return record.Maybe[float64]{Value: float64(rate.Value), Known: rate.Known}
}

func (c *totalsCheck) judge(column rateColumn, points []growth.Point, by func(growth.Climb) growth.Finding) (isTotal bool) {
	climb, climbs := growth.ClimbOf(points)
	if !climbs {
		return false
	}
	finding := by(climb)
	name, counter := c.describe(column)
	if finding.Kind == growth.Unclear && counter {
		finding = growth.Finding{Kind: growth.Total, Evidence: "it is named as a counter is"}
	}
	switch finding.Kind {
	case growth.Total:
		first, top := points[0], slices.MaxFunc(points, func(a, b growth.Point) int { return cmp.Compare(a.Value, b.Value) })
		c.mistakes.add(fmt.Errorf("%s is a running total: it only grows, from %.7g at %s to %.7g at %s, and %s; %s", name,
			first.Value, first.At.Format(time.RFC3339), top.Value, top.At.Format(time.RFC3339), finding.Evidence, column.fix()))
	case growth.Unclear:
		c.warnings = append(c.warnings, fmt.Sprintf("%s only grows, and was taken for a rising load; if it is a counter, %s", name, column.fix()))
	case growth.Ramp:
	}
	return finding.Kind == growth.Total
}
