// Package trial runs peers on scenarios, and scores them against the oracle.
package trial

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/cache"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/drive"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/oracle"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/peer"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/scenario"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// Trial is one peer in one scenario on one seed.
type Trial struct {
	Scenario scenario.Scenario
	Peer     peer.Peer
	Seed     uint64
	Tuning   *plan.Tuning // if set, vrb plans with it

	// The rest is set once it has run.
	Score scenario.Score
	// Predicted counts the intervals with a latency and a predicted range for
	// it, and Covered those within the range.
	Predicted, Covered int
}

// Name is such as "steady-3-bo".
func (t *Trial) Name() string { return fmt.Sprintf("%s-%d-%s", t.Scenario.Name, t.Seed, t.Peer.Name()) }

// Shortcut says which rules run beside the engine, by [drive.Shortcut].
type Shortcut string

// The choices of [Shortcut].
const (
	NoRules   Shortcut = "none"
	FastRules Shortcut = "fast" // those that decide more often than the scenario is scored
	AllRules  Shortcut = "all"
)

// Runner runs trials. It is safe for concurrent use.
type Runner struct {
	Cache    *cache.Cache
	Data     string // the directory of the load traces
	Shortcut Shortcut
	BlackBox drive.Binary // if set, it runs in the place of bo's loop
	TraceDir string       // if set, each run is written there
}

// Run fills in a trial's score. It calls progress after each interval that it simulates.
func (r *Runner) Run(ctx context.Context, t *Trial, progress func()) error {
	tallies, err := r.Tallies(ctx, t, progress)
	if err != nil {
		return err
	}
	return r.score(ctx, t, tallies)
}

// inputs are what a run depends on, besides code.
type inputs struct {
	Config   *lang.Config
	Trace    [sha256.Size]byte
	Length   time.Duration
	Peer     string
	Shortcut bool
	Tuning   *plan.Tuning
}

func inputsOf(config *lang.Config, length time.Duration) (inputs, error) {
	in := inputs{Config: config, Length: length}
	if file := config.Topologies[0].Simulation.Load.File; file != "" {
		text, err := os.ReadFile(file)
		in.Trace = sha256.Sum256(text)
		return in, err
	}
	return in, nil
}

// Tallies runs a trial without asking the oracle, and gives a tally for each topology.
func (r *Runner) Tallies(ctx context.Context, t *Trial, progress func()) ([]Tally, error) {
	config, err := t.Scenario.Config(t.Seed, r.Data)
	if err != nil {
		return nil, err
	}
	run := func() ([]Tally, error) { return r.simulate(ctx, t, config, progress) }
	if r.TraceDir != "" || r.BlackBox != "" && t.Peer.Family == peer.BO {
		return run()
	}
	in, err := inputsOf(config, t.Scenario.Length)
	if err != nil {
		return nil, err
	}
	in.Peer, in.Shortcut, in.Tuning = t.Peer.Name(), r.takesShortcut(t.Peer, config.Quotas), t.Tuning
	return cache.Get(r.Cache, cache.Key[inputs]{Kind: "run", Code: codeOf(t.Peer, in.Shortcut), Inputs: in}, run)
}

func (r *Runner) takesShortcut(p peer.Peer, quotas lang.Quotas) bool {
	return p.IsRule() && (r.Shortcut == AllRules || r.Shortcut == FastRules && p.Quotas(quotas).Interval < quotas.Interval)
}

func (r *Runner) simulate(ctx context.Context, t *Trial, config *lang.Config, progress func()) (tallies []Tally, err error) {
	controller, err := r.controller(ctx, t, config)
	if err != nil {
		return nil, err
	}
	p, err := plant.New(ctx, config, progress)
	if err != nil {
		return nil, err
	}
	if err := controller.Control(ctx, p, t.Scenario.Length); err != nil {
		return nil, err
	}
	for _, flow := range p.Flows {
		if got, want := len(flow.Intervals), int(t.Scenario.Length/config.Quotas.Interval); got != want {
			return nil, fmt.Errorf("ran for %d intervals in place of %d", got, want)
		}
		tallies = append(tallies, tallyOf(flow))
	}
	return tallies, nil
}

func (r *Runner) controller(ctx context.Context, t *Trial, config *lang.Config) (_ drive.Controller, err error) {
	p := t.Peer
	var history peer.History
	if p.NeedsHistory() {
		if history, err = r.history(ctx, config); err != nil {
			return nil, err
		}
	}
	watch := drive.Watch{Planner: tuned(p.Planner(history), t.Tuning), Quotas: p.Quotas(config.Quotas)}
	switch {
	case p.Family == peer.Storm:
		return drive.Storm{}, nil
	case p.Family == peer.BO && r.BlackBox != "":
		return r.BlackBox, nil
	case r.takesShortcut(p, config.Quotas):
		return drive.Shortcut(watch), nil
	default:
		return watch, nil
	}
}

func tuned(planner engine.Planner, tuning *plan.Tuning) engine.Planner {
	return func(config *lang.Config, snapshot record.Snapshot, options plan.Options) (plan.Plan, error) {
		options.Tuning = tuning
		return planner(config, snapshot, options)
	}
}

// score pools the intervals of every topology.
func (r *Runner) score(ctx context.Context, t *Trial, tallies []Tally) error {
	config, err := t.Scenario.ForOracle().Config(t.Seed, r.Data)
	if err != nil {
		return err
	}
	var intervals, missed, allotted, needed float64
	for i, tally := range tallies {
		needs, err := oracle.Needs(ctx, r.Cache, config, config.Topologies[i], tally.Loads)
		if err != nil {
			return err
		}
		for _, need := range needs {
			needed += need
		}
		intervals, missed, allotted = intervals+float64(len(needs)), missed+float64(tally.Missed), allotted+tally.Allotted
		t.Predicted, t.Covered = t.Predicted+len(tally.Widths), t.Covered+tally.Covered
		if r.TraceDir != "" {
			name := t.Name() + "-" + strings.NewReplacer("[", "-", "]", "").Replace(config.Topologies[i].Name) + ".csv"
			if err := writeTrace(filepath.Join(r.TraceDir, name), tally.intervals, needs); err != nil {
				return err
			}
		}
	}
	t.Score = scenario.Score{Missed: missed / intervals, CPU: allotted / needed}
	return nil
}
