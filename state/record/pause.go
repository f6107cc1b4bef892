package record

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Pause stops cuts and moves of some workers.
type Pause struct {
	Target  lang.Address // the zero Address for every worker
	Since   time.Time
	Until   time.Time // zero for until it is resumed
	Reason  string
	All     bool // it stops raises too
	Weights bool // it stops changes of weight, even without All
}

// Hold is the pause as the planner sees it.
func (p Pause) Hold() Hold {
	hold := Hold{Target: p.Target, Kind: Paused, Why: "is paused", Weights: p.Weights}
	if p.All {
		hold.Kind, hold.Why = PausedAll, "is paused, raises included"
	}
	if p.Reason != "" {
		hold.Why += ", because " + p.Reason
	}
	return hold
}

// Covers reports whether the pause's target includes the worker.
func (p Pause) Covers(id lang.WorkerID) bool {
	return p.Target == lang.Address{} || p.Target.Contains(id)
}

// Pauses is a set of pauses, sorted by target.
type Pauses []Pause

// Covers reports whether any of the pauses covers the worker.
func (ps Pauses) Covers(id lang.WorkerID) bool {
	return slices.ContainsFunc(ps, func(p Pause) bool { return p.Covers(id) })
}
