package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// lookEvery is the time from one search for a better placement to the next.
const lookEvery = 5 * time.Minute

// place fails lost workers over, and now and then looks for moves.
func (w *watcher) place(ctx context.Context, s survey, held lang.Addresses, number int) error {
	var lost lang.Addresses
	movable, now := false, w.clock.Now()
	for id, worker := range workersOf(w.config) {
		at, connected := s.workers[id]
		movable = movable || connected && at.node != worker.Node
		if s.isLost(worker, now) && !held.Contains(id) {
			lost = append(lost, lang.Address(id))
		}
	}
	if !w.DryRun {
		w.keepStandbys(ctx, s)
	}
	switch {
	case len(lost) > 0:
		return w.look(ctx, plan.Options{Targets: lost, Held: held}, number)
	case !movable:
		return w.propose(ctx, nil)
	case number > 0 && now.Sub(w.looked) >= lookEvery: // the first pass has observed nothing
		w.looked = now
		return w.look(ctx, plan.Options{Held: held}, number)
	default:
		return nil
	}
}

// look plans moves for the day's peak, so that no worker follows the load back
// and forth. With targets it is a failover, which waits for nothing.
func (w *watcher) look(ctx context.Context, options plan.Options, number int) error {
	s, err := w.survey(ctx, w.config, false)
	if err != nil {
		return err
	}
	snapshot, err := w.presentSnapshot(ctx, s)
	if err != nil {
		return err
	}
	w.assess(ctx, w.config, s, snapshot)
	last, err := w.store.LastMove(ctx)
	if err != nil {
		return err
	}
	settings := w.config.Placement
	act := !w.DryRun && (len(options.Targets) > 0 || settings.Automatic && w.clock.Now().Sub(last) >= settings.Cooldown)
	options.Horizon = plan.DefaultHorizon
	tasks := w.planMoves(s, snapshot, options)
	if !act || len(tasks) == 0 {
		return w.propose(ctx, tasks)
	}
	refused := w.refused(s, tasks)
	if err := w.propose(ctx, refused); err != nil {
		return err
	}
	// The other moves may have counted on one that vrb does not make.
	if len(refused) > 0 {
		for _, t := range refused {
			options.Held = append(options.Held, lang.Address(t.Worker))
		}
		if tasks = w.planMoves(s, snapshot, options); len(w.refused(s, tasks)) > 0 {
			return nil
		}
	}
	return cmp.Or(w.carryOut(ctx, s, tasks, number, true), w.followMoves(ctx))
}

// refused lists the moves that watch leaves to a person. Only a failover may
// overload a node unattended, since its worker would otherwise not run at all.
func (w *watcher) refused(s survey, tasks []task) []task {
	overloaded := s.newRoom(w.config, tasks).overloaded
	return slices.DeleteFunc(slices.Clone(tasks), func(t task) bool {
		return !t.moves() || s.checkMovable(t) == nil && (t.route.Failover || !overloaded[t.To.Node])
	})
}

// planMoves gives a plan's moves, and the cuts that make room for them.
func (w *watcher) planMoves(s survey, snapshot record.Snapshot, options plan.Options) []task {
	p, err := w.planner(w.config, snapshot, options)
	w.problems.add(thePlanner, err)
	tasks := s.tasksFor(w.config, p, options.Held)
	receives := map[string]bool{}
	for _, t := range tasks {
		receives[t.To.Node] = receives[t.To.Node] || t.moves()
	}
	return slices.DeleteFunc(tasks, func(t task) bool {
		return !t.moves() && (t.Kind != record.Resize || !t.cuts() || !receives[t.To.Node])
	})
}

// propose keeps the moves for status, and logs those that are new.
func (w *watcher) propose(ctx context.Context, tasks []task) error {
	moves := []record.ProposedMove{}
	for _, t := range tasks {
		if !t.moves() {
			continue
		}
		moves = append(moves, record.ProposedMove{Worker: t.Worker, From: t.From.Node, To: t.To.Node, ReasonCode: t.ReasonCode, Reason: t.Reason})
		if !slices.ContainsFunc(w.proposed, func(m record.ProposedMove) bool { return m.Worker == t.Worker && m.To == t.To.Node }) {
			w.log.Info("proposes a move", "subject", t.Worker.String(), "from", t.From.Node, "to", t.To.Node, "reason", t.Reason)
		}
	}
	if w.proposed != nil && slices.Equal(moves, w.proposed) {
		return nil
	}
	w.proposed = moves
	return w.store.ProposeMoves(ctx, moves)
}

// followMoves has the sampler look for workers where the state now has them.
func (w *watcher) followMoves(ctx context.Context) error {
	search, err := w.search(ctx, w.config)
	if err == nil {
		w.sampler.search = search
	}
	return err
}

// ProposedMove is a move that the running watch has found and not made.
type ProposedMove struct {
	Address string      `json:"address"`
	From    string      `json:"from_node"`
	To      string      `json:"to_node"`
	Reason  plan.Reason `json:"reason"`
}

func (e *Engine) proposedMoves(ctx context.Context, s survey, watch *WatchStatus) ([]ProposedMove, error) {
	if watch == nil {
		return nil, nil
	}
	var shown []ProposedMove
	moves, err := e.store.ProposedMoves(ctx)
	for _, m := range moves {
		if s.workers[m.Worker].node == m.From {
			reason := plan.Reason{Code: plan.Cause(m.ReasonCode), Message: m.Reason}
			shown = append(shown, ProposedMove{Address: m.Worker.String(), From: m.From, To: m.To, Reason: reason})
		}
	}
	return shown, err
}
