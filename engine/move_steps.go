package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// The steps of a move, as the journal names them.
const (
	stepCreate     record.StepKind = "create"
	stepFence      record.StepKind = "fence"
	stepBeforeMove record.StepKind = "before_move"
	stepStop       record.StepKind = "stop"
	stepCopy       record.StepKind = "copy"
	stepStart      record.StepKind = "start"
	stepAwait      record.StepKind = "await"
	stepFill       record.StepKind = "fill"
	stepAfterMove  record.StepKind = "after_move"
	stepCommit     record.StepKind = "commit"
	stepRetire     record.StepKind = "retire"
	stepDiscard    record.StepKind = "discard"
	stepResume     record.StepKind = "resume"
)

// stepWords complete "could not".
var stepWords = map[record.StepKind]string{
	stepCreate: "create it", stepFence: "run fence", stepBeforeMove: "run before_move", stepStop: "stop it",
	stepCopy: "copy its state", stepStart: "start it", stepAwait: "get it healthy", stepFill: "fill its window",
	stepAfterMove: "run after_move", stepCommit: "settle it",
	stepBind: "place it", stepRollOut: "roll it out", stepUnbind: "restore its node selector", stepRollBack: "roll it back",
}

const (
	// stepPatience is how long a step may make no progress, since the worker may be down meanwhile.
	stepPatience = 30 * time.Second
	// imagePatience allows for an engine that packs or unpacks a whole image in silence.
	imagePatience = 5 * time.Minute
	// healthTimeout is how long a copy has to become healthy, on the engine's clock.
	healthTimeout = 5 * time.Minute
	healthPoll    = 200 * time.Millisecond
)

// route is how a worker moves. Every step records it, so that any later process
// can finish, undo or reverse the move. Hooks are no part of it: a command is
// run only if the configuration names it.
type route struct {
	providers.Move
	Migration lang.Migration `json:"migration"`
	Failover  bool           `json:"failover,omitempty"`
	// Fill is how long a new copy's window takes to fill.
	Fill time.Duration `json:"fill_ns,omitempty"`
	// Expected is the downtime in the plan.
	Expected time.Duration `json:"expected_ns,omitempty"`
	Hooked   bool          `json:"hooked,omitempty"` // it had a hook to run
	// Rebinding is set where the runtime's own controller makes the move.
	Rebinding *rebinding `json:"rebinding,omitempty"`
}

func (r route) parallel() bool { return r.Migration == lang.ParallelTrack && !r.Failover }

// departure is the steps that need no room on the new node.
func (r route) departure() []record.StepKind {
	switch {
	case r.Rebinding != nil:
		return []record.StepKind{stepBeforeMove}
	case r.Failover:
		return []record.StepKind{stepCreate, stepFence}
	case r.parallel():
		return []record.StepKind{stepCreate, stepBeforeMove}
	default:
		return []record.StepKind{stepCreate, stepBeforeMove, stepStop, stepCopy}
	}
}

// arrival is the steps from there to the point of no return.
func (r route) arrival() []record.StepKind {
	if r.Rebinding != nil {
		return []record.StepKind{stepBind, stepRollOut, stepAfterMove}
	}
	if r.parallel() {
		return []record.StepKind{stepStart, stepAwait, stepFill, stepAfterMove, stepStop, stepCommit}
	}
	return []record.StepKind{stepStart, stepAwait, stepAfterMove, stepCommit}
}

func (r *runtimes) mover(at endpoint) (providers.Mover, error) {
	runtime, err := r.get(at)
	if err != nil {
		return nil, err
	}
	mover, moves := runtime.(providers.Mover)
	if !moves {
		return nil, fmt.Errorf("the %s runtime of node %q does not move workers", at.runtime.Kind, at.node)
	}
	return mover, nil
}

// ask makes one call to a mover, and gives it up if it stops making progress.
func ask[T any](ctx context.Context, r *runtimes, at endpoint, patience time.Duration, call func(context.Context, providers.Mover) (T, error)) (answer T, err error) {
	mover, err := r.mover(at)
	if err != nil {
		return answer, err
	}
	ctx, cancel := providers.WithProgressDeadline(ctx, patience)
	defer cancel()
	if answer, err = call(ctx, mover); err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	return answer, err
}

// tell is ask for a call with no answer.
func (r *runtimes) tell(ctx context.Context, at endpoint, patience time.Duration, call func(context.Context, providers.Mover) error) error {
	_, err := ask(ctx, r, at, patience, func(ctx context.Context, m providers.Mover) (struct{}, error) { return struct{}{}, call(ctx, m) })
	return err
}

// plainSteps need nothing but the move.
var plainSteps = map[record.StepKind]func(providers.Mover, context.Context, providers.Move) error{
	stepStop: providers.Mover.Stop, stepResume: providers.Mover.Resume, stepRetire: providers.Mover.Retire,
	stepStart: providers.Mover.Start, stepCommit: providers.Mover.Commit, stepDiscard: providers.Mover.Discard,
}

func (r *runtimes) take(ctx context.Context, at endpoint, kind record.StepKind, move providers.Move) error {
	call, known := plainSteps[kind]
	if !known {
		return fmt.Errorf("this vrb has no step called %q: upgrade it", kind)
	}
	return r.tell(ctx, at, stepPatience, func(ctx context.Context, m providers.Mover) error { return call(m, ctx, move) })
}

func (r *runtimes) blueprint(ctx context.Context, at endpoint, move providers.Move) (providers.Blueprint, error) {
	return ask(ctx, r, at, writeTimeout, func(ctx context.Context, m providers.Mover) (providers.Blueprint, error) {
		return m.Blueprint(ctx, move)
	})
}

// act does the work of one step.
func (m *move) act(ctx context.Context, kind record.StepKind) error {
	switch kind {
	case stepCreate:
		return m.runtimes.tell(ctx, m.to(), imagePatience, func(ctx context.Context, to providers.Mover) error {
			return to.Create(ctx, m.route.Move, m.blueprint, m.change.To.Limit)
		})
	case stepCopy:
		return m.runtimes.tell(ctx, m.to(), stepPatience, func(ctx context.Context, to providers.Mover) error {
			return to.CopyState(ctx, m.route.Move, m.blueprint)
		})
	case stepBind:
		return m.bind(ctx, m.to(), m.route.Rebinding.To)
	case stepUnbind:
		return m.bind(ctx, m.from(), m.route.Rebinding.From)
	case stepRollOut, stepRollBack:
		return m.awaitRollout(ctx, m.nodeFor(kind))
	case stepAwait:
		return m.awaitHealth(ctx)
	case stepFill:
		if err := m.clock.Sleep(ctx, m.route.Fill); err != nil {
			return err
		}
		return m.awaitHealth(ctx)
	case stepFence, stepBeforeMove, stepAfterMove:
		return runHook(ctx, m.hook(kind), m.hookEnvironment())
	default:
		return m.runtimes.take(ctx, m.nodeFor(kind), kind, m.route.Move)
	}
}

func (m *move) nodeFor(kind record.StepKind) endpoint {
	switch kind {
	case stepFence, stepBeforeMove, stepStop, stepResume, stepRetire, stepUnbind, stepRollBack:
		return m.from()
	default:
		return m.to()
	}
}

func (m *move) awaitHealth(ctx context.Context) error {
	patience := healthTimeout + 2*m.route.Expected
	for deadline := m.clock.Now().Add(patience); ; {
		ready, err := ask(ctx, m.runtimes, m.to(), readTimeout, func(ctx context.Context, to providers.Mover) (bool, error) {
			return to.Ready(ctx, m.route.Move)
		})
		if err != nil || ready {
			return err
		}
		if !m.clock.Now().Before(deadline) {
			return fmt.Errorf("it was still starting after %s", patience.Round(time.Second))
		}
		if err := m.clock.Sleep(ctx, healthPoll); err != nil {
			return err
		}
	}
}
