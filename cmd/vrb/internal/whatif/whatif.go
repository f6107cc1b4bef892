// Package whatif runs a configuration on a simulated copy of its nodes, under
// the engine's own watch loop, and sets the result beside fixed limits and the
// oracle.
//
// It only reads the real state, and opens no runtime and no meter. The same
// configuration, state and options give the same figures.
package whatif

import (
	"context"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// Options say what to simulate.
type Options struct {
	For time.Duration
	// Load is a shape's name or a trace file. Empty leaves each topology its own.
	Load   string
	Period time.Duration // of Load; 0 for one that suits the run
	Scale  float64       // multiplies every rate
	// Series and Dialect say what a trace file leaves open.
	Series  string
	Dialect lang.Dialect
	Oracle  bool
	// Patience is how long to wait for the oracle after the runs, in real time; 0 for no limit.
	Patience time.Duration
}

// Result is how each topology fared.
type Result struct {
	Algorithm  lang.QuotaAlgorithm `json:"algorithm"`
	Seconds    float64             `json:"simulated_s"`
	Topologies []Topology          `json:"topologies"`
	// Notes say what had to be assumed, and what could not be worked out.
	Notes []string `json:"notes"`
}

// Length is the time that was simulated.
func (r Result) Length() time.Duration { return time.Duration(r.Seconds * float64(time.Second)) }

// Topology is three ways to size one topology under the same load.
type Topology struct {
	Name      string              `json:"name"`
	SLO       record.Milliseconds `json:"slo_ms"`
	Statistic string              `json:"statistic"`
	Budget    lang.Share          `json:"budget"`
	Load      lang.LoadShape      `json:"load"`
	LowRate   lang.Rate           `json:"low_rate_per_s"`
	PeakRate  lang.Rate           `json:"peak_rate_per_s"`

	Watch Outcome `json:"watch"`
	Fixed Outcome `json:"fixed"`
	// OracleCPU is the mean of the least CPU that keeps the budget at each
	// interval's load. It is unknown if it was not searched for, or not found.
	OracleCPU record.Maybe[record.Usage] `json:"oracle_mean_cpu_millicores"`
}

// Outcome is one run of one topology.
type Outcome struct {
	Intervals int `json:"intervals"`
	Misses    int `json:"misses"`
	// MeanCPU is the sum of the limits, over the intervals in which every worker had one.
	MeanCPU record.Maybe[record.Usage] `json:"mean_cpu_millicores"`
	Changes int                        `json:"changes"`

	limited  int             // the intervals in MeanCPU
	allotted lang.Millicores // summed over them
}

// Run plays the scenario. It records the watched run in store, which should be
// empty, and reports the share of the work that is done.
func (s *Scenario) Run(ctx context.Context, store *state.Store, progress func(done float64, doing string)) (Result, error) {
	fixed, err := s.playFixed(ctx, func(done float64) { progress(done*fixedShare, "fixed limits") })
	if err != nil {
		return Result{}, err
	}
	searches := s.startSearches(ctx, fixed)
	defer searches.stop(nil)
	advance := func(watched float64, doing string) {
		progress(fixedShare+(1-fixedShare)*searches.doneWith(watched), doing)
	}
	watched, err := s.playWatched(ctx, store, func(done float64) { advance(done, "watch") })
	if err != nil {
		return Result{}, err
	}
	searches.wait(s.options.Patience, func() { advance(1, "the oracle") })
	return s.result(fixed, watched, searches), ctx.Err()
}

// fixedShare is about how much of the work the run under fixed limits is.
const fixedShare = 0.05

func (s *Scenario) result(fixed map[string]*baseline, watched map[string]*Outcome, searches *searches) Result {
	result := Result{Algorithm: s.config.Quotas.Algorithm, Seconds: s.options.For.Seconds(), Notes: append([]string{}, s.notes...)}
	for _, t := range s.config.Topologies {
		low, peak := fixed[t.Name].extremes()
		cpu, err := searches.meanCPU(t.Name, fixed[t.Name].loads)
		if err != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("The oracle has no answer for %s: %v.", t.Name, err))
		}
		result.Topologies = append(result.Topologies, Topology{
			Name: t.Name, SLO: record.MillisecondsOf(t.SLO.Latency), Statistic: t.SLO.Percentile.String(), Budget: t.SLO.Budget,
			Load: t.Simulation.Load.Shape, LowRate: lang.Rate(low) * totalRate(t.Graph), PeakRate: lang.Rate(peak) * totalRate(t.Graph),
			Watch: *watched[t.Name], Fixed: fixed[t.Name].Outcome, OracleCPU: cpu,
		})
	}
	return result
}
