// Package scenario lists the workloads that a planner is scored on, and the
// score that each asks for. The workloads themselves are HCL, under scenarios/.
package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// root is relative to the benchmarks' own directory.
const root = "scenarios"

// The first seeds to tune on, to report on, and to judge a rule on. They pick different chains.
const (
	FirstTuningSeed    = 1
	FirstReportingSeed = 101
	FirstAblationSeed  = 201
)

// Group is a kind of scenario.
type Group string

// The groups. ColdStart scores bo alone, without the guard; the rest set it
// beside its peers.
const (
	ColdStart Group = "cold-start"
	Paper     Group = "paper"
	Traces    Group = "traces"
	Hard      Group = "hard"
)

// Scenario is a workload and how long it runs.
type Scenario struct {
	Name   string
	Title  string
	Group  Group
	Length time.Duration
	Target Score // zero for none
	// Daily marks a trace with a daily pattern.
	Daily bool

	vars  string // a file of variables under root, beside the configuration that it is for
	trace trace
	// roomy has the variables that the oracle searches under, where no limits
	// hold the SLO under the scenario's own.
	roomy string
}

// trace is a file that is not part of the repository.
type trace struct {
	file   string
	period time.Duration // from one value to the next
}

// Score is how a run went. Less is better.
type Score struct {
	Missed float64 // the share of intervals
	CPU    float64 // the CPU charged over the oracle's
}

// rounding is less than any true difference between two scores.
const rounding = 1e-9

// Meets reports whether a score is no worse than a target in either measure.
func (s Score) Meets(target Score) bool {
	return s.Missed <= target.Missed+rounding && s.CPU <= target.CPU+rounding
}

// Beats reports whether a score has both fewer misses and less CPU than another.
func (s Score) Beats(other Score) bool {
	return s.Missed < other.Missed-rounding && s.CPU < other.CPU-rounding
}

// Mean averages each measure.
func Mean(scores []Score) (mean Score) {
	for _, score := range scores {
		mean.Missed += score.Missed / float64(len(scores))
		mean.CPU += score.CPU / float64(len(scores))
	}
	return mean
}

// HasTarget is false for a scenario that is only reported.
func (s Scenario) HasTarget() bool { return s.Target != Score{} }

// TraceFile is the name of the trace that the scenario reads, if it reads one.
func (s Scenario) TraceFile() string { return s.trace.file }

// Seeds counts on from the first. Long runs, and those that every peer repeats,
// get fewer.
func (s Scenario) Seeds(first uint64) []uint64 {
	switch {
	case s.Group == ColdStart:
		return []uint64{first, first + 1, first + 2, first + 3, first + 4}
	case s.Length <= short:
		return []uint64{first, first + 1}
	default:
		return []uint64{first}
	}
}

// Config loads the scenario for one seed, with the traces in a directory.
func (s Scenario) Config(seed uint64, traces string) (*lang.Config, error) {
	dir, vars := filepath.Split(filepath.Join(root, s.vars+".vrbvars"))
	flags := []lang.VarFlag{
		{File: vars},
		{Assignment: fmt.Sprint("seed=", seed)},
		{Assignment: fmt.Sprint("guard=", s.Group != ColdStart)},
	}
	if s.trace.file != "" {
		path, err := filepath.Abs(filepath.Join(traces, s.trace.file))
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("find the trace of scenario %s: %w", s.Name, err)
		}
		flags = append(flags, lang.VarFlag{Assignment: "trace=" + path}, lang.VarFlag{Assignment: fmt.Sprint("trace_period=", s.trace.period)})
	}
	config, err := lang.LoadDir(dir, lang.Inputs{Flags: flags})
	if err != nil {
		return nil, fmt.Errorf("load scenario %s from %s in the working directory: %w", s.Name, dir, err)
	}
	return config, nil
}

// ForOracle is the scenario that the oracle searches in this one's place.
func (s Scenario) ForOracle() Scenario {
	if s.roomy != "" {
		s.vars = s.roomy
	}
	return s
}

// Named finds a scenario by its name, or all those of a group.
func Named(name string) (found []Scenario, err error) {
	var names []string
	for _, s := range All {
		if s.Name == name || string(s.Group) == name {
			found = append(found, s)
		}
		names = append(names, s.Name)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no scenario %q; choose from %s, or the groups %s, %s, %s and %s",
			name, strings.Join(names, ", "), ColdStart, Paper, Traces, Hard)
	}
	return found, nil
}
