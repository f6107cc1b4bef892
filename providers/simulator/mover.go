package simulator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/simulator/internal/machine"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Mover = runtime{}

// blueprint names a worker, since the configuration has all else.
type blueprint struct {
	worker lang.WorkerID
	from   string // the node that has its state; empty for a standby
}

func (blueprint) Memo() string { return "" }

func ownBlueprint(b providers.Blueprint) (blueprint, error) {
	own, ok := b.(blueprint)
	if !ok {
		return own, fmt.Errorf("a simulated node cannot use a blueprint of type %T", b)
	}
	return own, nil
}

// old finds the copy that leaves.
func (r runtime) old(move providers.Move) (*machine.Worker, error) {
	return r.find("instance "+move.Old.ID, func(w *machine.Worker) bool { return w.Instance() == move.Old.ID })
}

// arrival finds the copy that a move has made.
func (r runtime) arrival(move providers.Move) (*machine.Worker, error) {
	return r.find("copy of "+move.Target.Name, func(w *machine.Worker) bool {
		return w.Move != "" && w.Move == move.ID && w.Target() == move.Target
	})
}

// enter moves a copy on to a phase.
func (r runtime) enter(phase machine.Phase, move providers.Move, find func(providers.Move) (*machine.Worker, error)) error {
	return r.update(func() error {
		w, err := find(move)
		if err == nil {
			w.Enter(phase)
		}
		return err
	})
}

func (r runtime) Assess(ctx context.Context, move providers.Move) (providers.Portability, error) {
	_, err := r.Blueprint(ctx, move)
	return providers.Portability{}, err
}

func (r runtime) Blueprint(_ context.Context, move providers.Move) (made providers.Blueprint, err error) {
	err = r.view(func() error {
		w, err := r.old(move)
		if err == nil {
			made = blueprint{worker: w.ID, from: r.node}
		}
		return err
	})
	return made, err
}

func (r runtime) Stop(_ context.Context, move providers.Move) error {
	return r.enter(machine.Stopped, move, r.old)
}

func (r runtime) Resume(_ context.Context, move providers.Move) error {
	return r.enter(machine.Running, move, r.old)
}

func (r runtime) Retire(_ context.Context, move providers.Move) error {
	return unlessGone(r.enter(machine.Retired, move, r.old))
}

func (r runtime) Create(_ context.Context, move providers.Move, b providers.Blueprint, limit record.Limit) error {
	own, err := ownBlueprint(b)
	if err != nil {
		return err
	}
	return r.update(func() error {
		if _, err := r.arrival(move); err == nil {
			return nil
		}
		if _, err := r.find("", func(w *machine.Worker) bool { return w.Target() == move.Target }); err == nil {
			return fmt.Errorf("simulated node %s already has a %s named %q", r.node, move.Target.Kind, move.Target.Name)
		}
		r.dropRetired(move.Target)
		if r.world.Machine.Create(own.worker, r.node, move.ID, limit) == nil {
			return fmt.Errorf("worker %s or node %s is no longer simulated", own.worker, r.node)
		}
		return nil
	})
}

// CopyState passes the time that the state takes over the network.
func (r runtime) CopyState(ctx context.Context, move providers.Move, b providers.Blueprint) error {
	own, err := ownBlueprint(b)
	if err != nil {
		return err
	}
	if own.from == "" {
		return fmt.Errorf("the standby of %s has no state to copy", own.worker)
	}
	for {
		wait, err := r.fetchState(move, own.from)
		if err != nil || wait == 0 {
			return err
		}
		if err := r.world.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (r runtime) fetchState(move providers.Move, from string) (wait time.Duration, err error) {
	err = r.view(func() error {
		w, err := r.arrival(move)
		if err == nil {
			wait, err = w.FetchState(from)
		}
		return err
	})
	return wait, err
}

func (r runtime) Start(_ context.Context, move providers.Move) error {
	return r.enter(machine.Running, move, r.arrival)
}

func (r runtime) Ready(_ context.Context, move providers.Move) (ready bool, err error) {
	err = r.view(func() error {
		w, err := r.arrival(move)
		switch {
		case err != nil:
			return err
		case w.Phase != machine.Running:
			return fmt.Errorf("the simulated copy of %s is not running", move.Target.Name)
		}
		ready = w.Serving()
		return nil
	})
	return ready, err
}

func (r runtime) Commit(_ context.Context, move providers.Move) error {
	return r.update(func() error {
		w, err := r.arrival(move)
		if err == nil {
			w.Commit()
			w.Enter(machine.Running)
		}
		return err
	})
}

func (r runtime) Discard(_ context.Context, move providers.Move) error {
	return unlessGone(r.enter(machine.Removed, move, r.arrival))
}

func (r runtime) Sweep(_ context.Context, move providers.Move) error {
	return r.update(func() error {
		r.dropStandby(move.Target)
		r.dropRetired(move.Target)
		return nil
	})
}

func (r runtime) dropRetired(target lang.Target) {
	for _, w := range slices.Clone(r.world.Machine.Workers) {
		if w.Node == r.node && w.Target() == target && w.Phase == machine.Retired {
			w.Enter(machine.Removed)
		}
	}
}
