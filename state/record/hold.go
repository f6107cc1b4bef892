package record

import "github.com/vrebalance/vrb/lang"

// Hold is a fact, other than an observation, that restricts what may be done to some workers.
type Hold struct {
	Target lang.Address // the zero Address for every worker
	Kind   HoldKind
	Why    string // follows the worker's name, as in "is paused"
	// Weights is set where it holds the CPU weights too, whatever its kind.
	Weights bool
}

// Covers reports whether the hold's target includes the worker.
func (h Hold) Covers(id lang.WorkerID) bool {
	return h.Target == lang.Address{} || h.Target.Contains(id)
}

// HoldKind is what has brought a [Hold] about. The planner decides what each forbids.
type HoldKind string

// The kinds of hold.
const (
	Paused          HoldKind = "paused"
	PausedAll       HoldKind = "paused_all"       // by pause -all
	LeasedElsewhere HoldKind = "leased_elsewhere" // another watch acts on it
	Moving          HoldKind = "moving"           // which of its copies is the worker is not yet settled
	Retrying        HoldKind = "retrying"         // its last change failed
	Busy            HoldKind = "busy"             // an apply, a move or a search is under way
	Unrecorded      HoldKind = "unrecorded"       // the state cannot be written
	JustRaised      HoldKind = "just_raised"      // by the guard, which has yet to see whether that was enough
	Unobserved      HoldKind = "unobserved"       // the last interval gave no observation
)

// Stray is a copy of a worker that a move may have left running.
type Stray struct {
	Worker lang.WorkerID
	Node   string
	Limit  Limit
}
