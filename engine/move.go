package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// move is one move under way. Its holder has the apply lock.
type move struct {
	*Engine
	change  record.Change // with the steps begun so far
	route   route
	adopted ledger
	// worker is zero, and elsewhere empty, where the configuration is not at hand.
	worker    lang.Worker
	elsewhere []endpoint // its candidates, other than the node that it leaves

	blueprint providers.Blueprint
	undoing   bool
	notes     []string // that qualify the outcome
}

func (e *Engine) newMove(config *lang.Config, adopted ledger, change record.Change, route route) *move {
	route.Copies = !route.Failover && !route.parallel()
	m := &move{Engine: e, change: change, route: route, adopted: adopted}
	if config != nil {
		m.worker, _ = config.Worker(change.Worker)
		m.elsewhere = otherNodes(config, m.worker, change.From.Node)
	}
	if route.Hooked && m.worker.ID != change.Worker {
		m.note("its hooks were not run, because no configuration names them")
	}
	return m
}

// otherNodes lists a worker's connected candidates, less one.
func otherNodes(config *lang.Config, worker lang.Worker, except string) []endpoint {
	var others []endpoint
	endpoints := endpointsOf(config)
	for _, node := range candidatesOf(worker) {
		if at, connected := endpoints[node]; connected && node != except {
			others = append(others, at)
		}
	}
	return others
}

func (m *move) from() endpoint { return origin(m.change).endpoint }
func (m *move) to() endpoint   { return destination(m.change).endpoint }

func (m *move) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// began reports whether a step was ever begun, and so may have taken effect.
func (m *move) began(kinds ...record.StepKind) bool {
	return slices.ContainsFunc(m.change.Steps, func(s record.Step) bool { return slices.Contains(kinds, s.Kind) })
}

func (m *move) did(kind record.StepKind) bool {
	return slices.ContainsFunc(m.change.Steps, func(s record.Step) bool { return s.Kind == kind && s.Outcome == record.Done })
}

// advance takes steps until one fails. The context can end a move only for as
// long as the old copy has not been disturbed.
func (m *move) advance(ctx context.Context, kinds []record.StepKind) error {
	for _, kind := range kinds {
		if m.began(stepStop, stepFence) || kind == stepStop && ctx.Err() == nil {
			ctx = context.WithoutCancel(ctx)
		}
		if err := cmp.Or(ctx.Err(), m.step(ctx, kind)); isStateError(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("could not %s on node %q: %w", stepWords[kind], m.nodeFor(kind).node, err)
		}
	}
	return nil
}

// step acts between two writes to the journal.
func (m *move) step(ctx context.Context, kind record.StepKind) error {
	if isHook := kind == stepFence || kind == stepBeforeMove || kind == stepAfterMove; isHook && len(m.hook(kind)) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	step := m.record(kind)
	id, err := m.store.BeginStep(context.WithoutCancel(ctx), m.change.ID, step)
	if err != nil {
		return writing(err)
	}
	m.change.Steps = append(m.change.Steps, step)
	if m.onServing != nil {
		m.onServing(m.change, m.serving())
	}
	failure := m.act(ctx, kind)
	step.Result = m.result(failure)
	m.change.Steps[len(m.change.Steps)-1] = step
	return cmp.Or(writing(m.store.EndStep(ctx, id, step.Result)), failure)
}

// serving is where the worker's work is done just now, if anywhere.
func (m *move) serving() location {
	if !m.undoing && m.began(stepStart) && (m.began(stepStop) || m.route.Failover) {
		return destination(m.change)
	}
	return origin(m.change)
}

func (m *move) record(kind record.StepKind) record.Step {
	detail, _ := json.Marshal(m.route) // it holds only strings and numbers
	at := m.nodeFor(kind)
	return record.Step{
		Kind: kind, Node: at.node, Runtime: at.runtime, Target: m.change.Target,
		Instance: m.route.Old, Limit: m.change.To.Limit, Detail: string(detail), Started: m.clock.Now(),
	}
}

// insist takes a step that must be taken, and leaves it for later if it fails.
// Its error is from the state.
func (m *move) insist(ctx context.Context, kind record.StepKind) error {
	err := m.step(ctx, kind)
	if err == nil || isStateError(err) {
		return err
	}
	return m.postpone(ctx, kind, oneLine(err))
}

func (m *move) postpone(ctx context.Context, kind record.StepKind, why string) error {
	m.note("vrb will %s on node %q when it can (%s)", chores[kind], m.nodeFor(kind).node, why)
	return writing(m.store.LeaveLooseEnd(ctx, record.LooseEnd{Worker: m.change.Worker, Step: m.record(kind)}))
}

// conclude settles a move whose steps were all taken, and undoes one that
// failed. Its error is from the state, and leaves the move for the next process.
func (m *move) conclude(ctx context.Context, failure error) (record.Result, error) {
	ctx = context.WithoutCancel(ctx)
	if isStateError(failure) {
		return m.abandon(ctx, failure)
	}
	result, finish, undo := m.result(failure), m.settle, m.undo
	if m.route.Rebinding != nil {
		finish, undo = m.settleRebinding, m.undoRebinding
	}
	if failure != nil {
		finish = undo
		m.notes = append([]string{result.Error}, m.notes...)
	}
	if err := finish(ctx); err != nil {
		return m.abandon(ctx, err)
	}
	if m.did(stepDiscard) && (!m.began(stepStop) || m.did(stepResume)) || m.did(stepRollBack) {
		result.Outcome = record.Undone
	}
	result.Ended, result.Error = m.clock.Now(), strings.Join(m.notes, "; ")
	return result, nil
}

// abandon gives a move up because the journal cannot be written. A worker that
// is down is worse than a step that the journal lacks, so the copy that the next
// process would keep is started.
func (m *move) abandon(ctx context.Context, cause error) (record.Result, error) {
	result, revive := m.result(cause), stepResume
	if m.began(stepStart) && !m.began(stepDiscard) {
		revive = stepStart
	}
	if m.began(stepStop) {
		if err := m.act(ctx, revive); err != nil {
			result.Error += "; it may still be stopped: " + oneLine(err)
		}
	}
	result.Outcome = record.Interrupted
	return result, cause
}

// undo puts the worker back. Where the new node cannot be reached, the old copy
// is started all the same, and the new one is removed when that node returns.
func (m *move) undo(ctx context.Context) error {
	m.undoing = true
	if !m.began(stepCreate) {
		return nil
	}
	if err := m.insist(ctx, stepDiscard); err != nil {
		return err
	}
	if m.began(stepStop) {
		if err := m.insist(ctx, stepResume); err != nil {
			return err
		}
	}
	if m.began(stepStart) && m.did(stepDiscard) {
		m.noteKept(ctx, m.to())
	}
	if m.began(stepBeforeMove, stepAfterMove) {
		if err := m.step(ctx, stepAfterMove); isStateError(err) {
			return err
		} else if err != nil {
			m.note("after_move failed on the way back: %s", oneLine(err))
		}
	}
	if !m.route.Failover && (!m.began(stepStop) || m.did(stepResume)) {
		m.note("it runs on node %q as before", m.change.From.Node)
	}
	return nil
}

// settle makes the new copy the adopted one, and puts the old one away.
func (m *move) settle(ctx context.Context) error {
	if err := m.follow(ctx); err != nil {
		return stateError{err}
	}
	m.sweep(ctx)
	if m.route.Failover {
		m.note("it started without the state that it had on the lost node")
		return m.postpone(ctx, stepRetire, "it is unreachable")
	}
	err := m.insist(ctx, stepRetire)
	if !m.route.Copies && m.did(stepRetire) {
		m.noteKept(ctx, m.from())
	}
	return err
}

// noteKept names the data that the move has left on a node, for its owner to look at and remove.
func (m *move) noteKept(ctx context.Context, at endpoint) {
	kept, _ := ask(ctx, m.runtimes, at, readTimeout, func(ctx context.Context, node providers.Mover) ([]string, error) {
		if keeper, keeps := node.(providers.Keeper); keeps {
			return keeper.Kept(ctx, m.route.Move)
		}
		return nil, nil
	}) // the data is kept, whether or not it can be named
	for _, data := range kept {
		m.note("node %q keeps %s, whose data may be nowhere else", at.node, data)
	}
}

// follow moves the adoption, so that the new copy inherits the limit and weight to restore.
func (m *move) follow(ctx context.Context) error {
	at, adoption := destination(m.change), m.adopted[m.change.Worker]
	if adoptedAt(adoption) != at {
		first, known := findInstance(adoption.Instances, m.route.Old.ID)
		if !known {
			first = m.route.Old
			first.Weighting = record.Weighting{} // vrb has set none
		}
		first.ID, adoption.Engine = heirID, ""
		adoption.Worker, adoption.Node, adoption.Runtime, adoption.Target = m.change.Worker, at.node, at.runtime, at.target
		adoption.Limit, adoption.Instances = m.change.To.Limit, []record.Instance{first}
		if err := m.save(ctx, m.adopted, adoption); err != nil {
			return err
		}
	}
	reading := m.runtimes.readOne(ctx, at)
	if reading.Err == nil && !holds(limitOf(reading), m.change.To.Limit) {
		m.note("its limit reads back as %s", limitOf(reading))
	}
	return m.enrol(ctx, m.adopted, m.change.Worker, at, "", reading)
}

// sweep removes what the worker's earlier moves left on other nodes. A node
// that does not answer keeps its share until a later move.
func (m *move) sweep(ctx context.Context) {
	concurrently(len(m.elsewhere), func(i int) {
		err := m.runtimes.tell(ctx, m.elsewhere[i], writeTimeout, func(ctx context.Context, node providers.Mover) error {
			return node.Sweep(ctx, m.route.Move)
		})
		if err != nil {
			m.log.Debug("left an earlier copy where it is", "subject", m.change.Worker.String(), "node", m.elsewhere[i].node, "error", oneLine(err))
		}
	})
}
