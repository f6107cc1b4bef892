package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
)

// Measure is what a series measures, named as its flag is.
type Measure string

// The measures of a topology, and those of a worker.
const (
	Latency  Measure = "latency"
	Rate     Measure = "rate"
	Backlog  Measure = "backlog"
	Failures Measure = "failures"

	Usage     Measure = "usage"
	Limit     Measure = "limit"
	Throttled Measure = "throttled"
)

var measureColumns = map[Measure]column{
	Latency: colLatency, Rate: colRate, Backlog: colBacklog, Failures: colFailures,
	Usage: colUsage, Limit: colLimit, Throttled: colThrottled,
}

func (m Measure) isOfWorker() bool { return m == Usage || m == Limit || m == Throttled }

// SeriesChoice says which series has a measure.
type SeriesChoice struct {
	Measure Measure
	// Text is SERIES, FILE or FILE:SERIES, each whole or in part. For a worker's
	// measure it may begin with WORKER=, and a limit may be a quantity or none.
	Text string
}

// SeriesUse says what a series was taken for.
type SeriesUse struct {
	Measure Measure `json:"measure"`
	Worker  string  `json:"worker,omitempty"`
	File    string  `json:"file,omitempty"` // empty for a limit that was given as a quantity
	Series  string  `json:"series"`
}

const seriesAdvice = "Give -latency SERIES and -rate SERIES, and for each worker -limit WORKER=SERIES, -usage WORKER=SERIES and -throttled WORKER=SERIES. " +
	"A part of a name is enough, and WORKER= may be left out where the series name their workers."

// readSeries makes one topology's observations from series in any of the files.
func readSeries(inputs []input, config *lang.Config, options CSVOptions) (CSV, error) {
	topology, err := chooseTopology(config, options.Topology)
	if err != nil {
		return CSV{}, err
	}
	offered, err := offersOf(inputs)
	if err != nil {
		return CSV{}, err
	}
	c := chooser{offered: offered, topology: topology}
	for _, choice := range options.Series {
		if err := c.choose(choice); err != nil {
			return CSV{}, fmt.Errorf("-%s %s: %w", choice.Measure, choice.Text, err)
		}
	}
	result, err := readPicks(c.picks, options)
	if err != nil {
		return CSV{}, err
	}
	g := gridOf(c.picks, options.Window, config.Quotas.Interval)
	if result.Observations, err = g.observations(c.picks, topology); err != nil {
		return CSV{}, err
	}
	totals := totalsCheck{config: config, describe: c.describe}
	suspects, err := totals.run(result.Observations)
	if err != nil {
		return CSV{}, err
	}
	for _, p := range c.picks {
		result.Series = append(result.Series, p.SeriesUse)
	}
	result.Warnings = slices.Concat(c.warnings, result.Warnings, g.warnings(c.picks), suspects, doubts(c.picks, topology))
	return result, nil
}

// describe names the series behind a column, and reports whether one has a counter's name.
func (c *chooser) describe(column rateColumn) (name string, counter bool) {
	var names []string
	for _, p := range c.picks {
		if p.Measure == column.measure && p.Worker == column.worker {
			names, counter = append(names, p.String()), counter || counterName.MatchString(p.Series)
		}
	}
	return fmt.Sprintf("%s, given as -%s,", strings.Join(names, " or "), column.measure), counter
}

func chooseTopology(config *lang.Config, name string) (*lang.Topology, error) {
	names := topologyNames(config)
	switch i := slices.Index(names, name); {
	case i >= 0:
		return &config.Topologies[i], nil
	case name != "":
		return nil, unknownTopology(config, name)
	case len(names) == 1:
		return &config.Topologies[0], nil
	case len(names) == 0:
		return nil, errors.New("the configuration has no topology")
	}
	return nil, fmt.Errorf("the configuration has %d topologies; give -topology NAME for the one that the series belong to, such as %s", len(names), names[0])
}

// doubts are about series that were read, but may not be what a plan needs.
func doubts(picks []*pick, topology *lang.Topology) (warnings []string) {
	given := map[SeriesUse]bool{}
	for _, p := range picks {
		given[SeriesUse{Measure: p.Measure, Worker: p.Worker}] = true
		if at := p.percentile(topology.SLO); at != topology.SLO.Percentile {
			warnings = append(warnings, fmt.Sprintf("%s is stored as the %s that its name says, and the SLO is on the %s", p, at, topology.SLO.Percentile))
		}
	}
	var lacking []string
	for _, m := range []Measure{Latency, Rate} {
		if !given[SeriesUse{Measure: m}] {
			lacking = append(lacking, "-"+string(m))
		}
	}
	limitless := slices.DeleteFunc(slices.Clone(topology.Workers), func(w lang.Worker) bool { return given[SeriesUse{Measure: Limit, Worker: w.ID.Worker}] })
	switch len(limitless) {
	case 0:
	case 1:
		lacking = append(lacking, "-limit for "+limitless[0].ID.Worker)
	default:
		lacking = append(lacking, fmt.Sprintf("-limit for %s and %d more", limitless[0].ID.Worker, len(limitless)-1))
	}
	if len(lacking) > 0 {
		warnings = append(warnings, fmt.Sprintf("a plan learns from latency, rate and each worker's limit together, and this import has no %s; unless an earlier import had that, run this one again with it",
			strings.Join(lacking, ", no ")))
	}
	return warnings
}
