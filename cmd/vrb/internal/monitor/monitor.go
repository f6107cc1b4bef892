// Package monitor shows a running watch to other systems, as Prometheus metrics
// and a health check over HTTP.
//
// It is told of each pass and apply, and answers requests from memory, so no
// request reaches the state or a runtime. Nothing that it serves changes anything.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// Passes have stopped when none has ended for this many intervals and the slack,
	// which is for slow reads and writes.
	patientIntervals = 3
	patienceSlack    = time.Minute

	stateSubject = "state"
)

// subjects are the kinds of thing that a problem can be about.
var subjects = []string{"clock", "configuration", "lease", "node", "planner", stateSubject, "topology", "worker"}

// Monitor is safe for concurrent use, though only one goroutine may tell it things.
type Monitor struct {
	store   *state.Store
	now     func() time.Time // real time, even where the watch's is simulated
	budgets map[string]budget

	mu sync.Mutex
	facts
}

// facts is all that is served.
type facts struct {
	interval       time.Duration
	lastPass       time.Time // or when the watch began
	lastGoodPass   time.Time
	stateFailing   bool
	passes         int
	problems       map[string]int // of the last pass, by kind of subject
	errors         map[string]int // over all passes
	changes        map[outcome]int
	topologies     []topology
	limits, ofPass map[lang.WorkerID]record.Limit // the second has those set by the pass under way
}

type outcome struct {
	topology string
	origin   record.Origin
	outcome  record.Outcome
}

type topology struct {
	lang.Topology
	newest     record.Observation // zero unless the last pass had one
	budgetLeft record.Maybe[float64]
	noSignal   bool
}

// New returns the monitor of a watch that is about to begin.
func New(config *lang.Config, store *state.Store, now func() time.Time) *Monitor {
	return &Monitor{store: store, now: now, facts: facts{
		interval: config.Quotas.Interval, lastPass: now(), errors: map[string]int{}, changes: map[outcome]int{},
		limits: map[lang.WorkerID]record.Limit{}, ofPass: map[lang.WorkerID]record.Limit{},
	}}
}

// Apply takes in the changes of a pass, of the guard, or on stopping.
func (m *Monitor) Apply(entry engine.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, change := range entry.Changes {
		m.changes[outcome{change.Topology, entry.Origin, change.Outcome}]++
		if change.Outcome != record.Done {
			continue
		}
		if m.limits[change.ID()] = change.After; entry.Origin == record.ByWatch {
			m.ofPass[change.ID()] = change.After
		}
	}
}

// Pass takes in the end of a pass.
func (m *Monitor) Pass(ctx context.Context, pass engine.Pass) {
	topologies := m.describe(ctx, pass)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.topologies, m.interval, m.lastPass = topologies, pass.Config.Quotas.Interval, m.now()
	m.passes++
	m.problems = map[string]int{}
	for _, problem := range pass.Problems {
		m.problems[kindOf(problem.Subject)]++
		m.errors[kindOf(problem.Subject)]++
	}
	if m.stateFailing = m.problems[stateSubject] > 0; !m.stateFailing && pass.Plan.FormatVersion != "" {
		m.lastGoodPass = m.lastPass
	}
	clear(m.limits)
	for _, change := range pass.Plan.Changes {
		if change.Reason.Code != plan.Unreachable {
			m.limits[change.ID()] = change.Change.Before.CPU
		}
	}
	maps.Copy(m.limits, m.ofPass)
	clear(m.ofPass)
}

func (m *Monitor) describe(ctx context.Context, pass engine.Pass) []topology {
	newest := map[string]record.Observation{}
	for _, observation := range pass.Observations {
		newest[observation.Topology] = observation
	}
	noSignal := map[string]bool{}
	for _, outlook := range pass.Plan.Topologies {
		noSignal[outlook.Name] = outlook.NoSignal
	}
	topologies, budgets := make([]topology, len(pass.Config.Topologies)), map[string]budget{}
	for i, t := range pass.Config.Topologies {
		budgets[t.Name] = m.budgets[t.Name].after(ctx, m.store, t, newest[t.Name].Traffic, pass.Time)
		topologies[i] = topology{Topology: t, newest: newest[t.Name], budgetLeft: budgets[t.Name].left(), noSignal: noSignal[t.Name]}
	}
	m.budgets = budgets
	return topologies
}

func kindOf(subject string) string {
	if address, err := lang.ParseAddress(subject); err == nil && address.Worker != "" {
		return "worker"
	}
	kind, _, _ := strings.Cut(subject, ".")
	return kind
}

// health says what is wrong in words of its own, since a problem's may name hosts and files.
func (m *Monitor) health() error {
	switch silence := m.now().Sub(m.lastPass); {
	case silence > patientIntervals*m.interval+patienceSlack:
		return fmt.Errorf("no pass has ended for %s", silence.Truncate(time.Second))
	case m.stateFailing:
		return errors.New("nothing is cut, because the state and its journal could not be read or written in the last pass")
	default:
		return nil
	}
}

func (f *facts) kindsOfSubject() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(subjects), maps.Keys(f.errors)))))
}
