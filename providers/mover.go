package providers

import (
	"context"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Mover is a [Runtime] that moves a worker of one instance by making a new copy
// of it on another node of its kind. (A runtime whose own controller moves
// workers needs none of these steps, and would have another interface.)
//
// The engine calls the old node's [Departures] and the new node's [Arrivals]:
//
//	pause and resume  Blueprint Create Stop CopyState Start Ready… Commit Retire
//	parallel track    Blueprint Create Start Ready… (the window fills) Stop Commit Retire
//	failover          Standby Create Start Ready… Commit, and Retire when the old node returns
//	undoing           Discard Resume
//
// To break a cycle of moves, Stop may come before Create, and other workers
// move in between. Every call is safe to repeat, and those that take only a
// [Move] work in a process that made none of the calls before them.
//
// [Runtime.Read] shows a copy under the worker's target for as long as it
// runs, so in parallel track both nodes show it. A copy that is stopped, not
// yet started, retired or a standby is [ErrNotFound].
type Mover interface {
	Runtime
	Departures
	Arrivals
	Standbys
	// Sweep removes the standby of the move's target, if the node has one. After
	// a move that [Move.Copies], it removes the retired copy and its data too.
	Sweep(ctx context.Context, move Move) error
}

// Keeper is a [Mover] whose workers have data. It never removes a copy that may
// have written what no other has, and so must tell their owner of them.
type Keeper interface {
	// Kept describes each such copy of the move's target.
	Kept(ctx context.Context, move Move) ([]string, error)
}

// Move names one move of one worker. The journal keeps it, so it holds no secret.
type Move struct {
	// ID is unique to the move. The new copy is marked with it, and found by it.
	ID     string      `json:"id"`
	Target lang.Target `json:"-"`
	// Old is the copy that leaves.
	Old record.Instance `json:"-"`
	// Memo is that of the blueprint, once there is one.
	Memo string `json:"memo,omitempty"`
	// Copies is set where the new copy gets the data of the old one.
	Copies bool `json:"copies,omitempty"`
	// Returns is set for a rollback, which wants back whatever was left on that node.
	Returns bool `json:"returns,omitempty"`

	StatePaths  []string `json:"state_paths,omitempty"`  // copied along with the volumes
	SharedPaths []string `json:"shared_paths,omitempty"` // mounts that are not copied
}

// Blueprint is all that it takes to make a worker again, and the way to its
// image and its data. Only runtimes of the kind that made it can use it. It may
// hold secrets, so it stays in memory and is never printed.
type Blueprint interface {
	// Memo is what Resume and Commit need to know of the old copy's settings,
	// such as its restart policy. It is no secret, and may be empty.
	Memo() string
}

// Portability says where a worker can go.
type Portability struct {
	Platform  string // that its image runs on, as in [record.Host]; empty if unknown
	Immovable string // why a move would lose data or cannot be made, if so
	Stateless bool   // it has no volume, mount or state path of its own
	Caveat    string // what a move changes that its owner should know, if anything
}

// Departures are the calls to the node that a worker leaves. All act on [Move.Old].
type Departures interface {
	// Assess changes nothing. Its move has no ID yet.
	Assess(ctx context.Context, move Move) (Portability, error)
	// Blueprint changes nothing. It fails for a worker that is immovable.
	Blueprint(ctx context.Context, move Move) (Blueprint, error)
	// Stop returns once the copy has stopped, with its data kept. It will not
	// start again by itself, even if its node restarts.
	Stop(ctx context.Context, move Move) error
	// Resume undoes Stop. The copy runs afterwards, whether or not it had stopped.
	Resume(ctx context.Context, move Move) error
	// Retire stops the copy if it runs, and keeps it and its data out of the
	// target's way: until the next Sweep if the move copied the data, and
	// otherwise for good. A copy that is gone is no error.
	Retire(ctx context.Context, move Move) error
}

// Arrivals are the calls to the node that a worker goes to. All act on the copy
// that is marked with [Move.ID].
type Arrivals interface {
	// Create makes sure of the image, and makes a copy that is not started and
	// has no state, in place of a retired one. If the move copies no data, it gets
	// any that an earlier copy left on the node. It leaves a standby alone, and
	// fails if anything else has the target's name. The limit may be [record.NoLimit].
	Create(ctx context.Context, move Move, blueprint Blueprint, limit record.Limit) error
	// CopyState gives the copy the data of the old one, which has stopped.
	CopyState(ctx context.Context, move Move, blueprint Blueprint) error
	// Start starts the copy. Until Commit, nothing starts it again if it stops.
	Start(ctx context.Context, move Move) error
	// Ready reports at once whether the copy runs and is healthy. The engine
	// asks again after a sleep on its [Clock]. An error means that it never
	// will be: it has stopped, is unhealthy, or is [ErrNotFound].
	Ready(ctx context.Context, move Move) (bool, error)
	// Commit makes the copy the worker for good, with the old one's restart policy.
	// The copy runs afterwards, even if its node has restarted since it was healthy.
	Commit(ctx context.Context, move Move) error
	// Discard removes the copy, with its data and whatever else a Create that was
	// cut off has left. One that has run and has data is only stopped and put out
	// of the target's way. That there is none is no error.
	Discard(ctx context.Context, move Move) error
}

// Standbys keep a worker's blueprint and image on a node other than its own,
// for when that one cannot be reached. A standby never runs and has no state.
type Standbys interface {
	// KeepStandby makes a standby of [Move.Old], in place of any other that the
	// node has for the target. Its move has no ID.
	KeepStandby(ctx context.Context, move Move, blueprint Blueprint) error
	// Standby gives the blueprint that the node keeps of [Move.Old], by its ID,
	// or [ErrNotFound]. It serves Create on any node, this one too, but not CopyState.
	Standby(ctx context.Context, move Move) (Blueprint, error)
}
