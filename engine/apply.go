package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// DefaultMaxAge is how old a saved plan may be.
const DefaultMaxAge = 24 * time.Hour

// Hooks let a command ask before an apply and follow it. Each may be nil.
type Hooks struct {
	// Confirm is called if there is something to do and the checks have passed,
	// before any lock is taken. Its error ends the command with nothing changed.
	Confirm func(plan.Plan) error
	// OnChange is called as each change ends.
	OnChange func(ChangeEntry)
}

// ApplyOptions are the settings of [Engine.Apply].
type ApplyOptions struct {
	MaxAge time.Duration // 0 for any age
	Hooks
}

// Applied is what a command changed. With an error, it says how far that came.
type Applied struct {
	Entry
	// Recovered are earlier applies that had been cut off, and are now closed.
	Recovered []Entry `json:"recovered,omitempty"`
	// Waiting is what earlier moves have left to do, and still cannot be done.
	Waiting []Problem `json:"waiting,omitempty"`
}

// Apply carries out a proposal from [Engine.Plan] or a saved plan; one made with
// [plan.Options.Destroy] is how workers are destroyed. It fails unless every
// change is done. If the context is cancelled, it ends the change under way and
// skips the rest.
func (e *Engine) Apply(ctx context.Context, config *lang.Config, proposal Proposal, options ApplyOptions) (Applied, error) {
	header := record.Apply{Origin: record.ByApply, PlanID: proposal.ID}
	if proposal.Destroy {
		header.Origin = record.ByDestroy
	}
	if options.Confirm != nil && proposal.Plan.HasChanges() {
		if _, _, err := e.prepare(ctx, config, proposal, options.MaxAge); err != nil {
			return Applied{}, err
		}
		if err := options.Confirm(proposal.Plan); err != nil {
			return Applied{}, err
		}
	}
	return e.exclusively(ctx, config, string(header.Origin), func() (Entry, error) {
		s, tasks, err := e.prepare(ctx, config, proposal, options.MaxAge)
		if err != nil {
			return Entry{}, err
		}
		if err := e.enrolRedeployed(ctx, s); err != nil {
			return Entry{}, err
		}
		r := e.newRun(config, s, tasks)
		r.onChange = options.OnChange
		return r.execute(ctx, header, tasks)
	})
}

// exclusively runs a command's apply under the lock, after closing any that was
// cut off. A change that is not done makes it fail.
func (e *Engine) exclusively(ctx context.Context, config *lang.Config, command string, apply func() (Entry, error)) (applied Applied, err error) {
	unlock, err := e.lockApply(ctx, command)
	if err != nil {
		return applied, err
	}
	defer unlock()
	if applied, err = e.tidy(ctx, config); err != nil {
		return applied, err
	}
	if applied.Entry, err = apply(); err != nil {
		return applied, err
	}
	if undone := applied.undone(); len(undone) > 0 {
		return applied, undone.explain(fmt.Sprintf("%d of %d changes could not be made:", len(undone), len(applied.Changes)))
	}
	return applied, nil
}

// checkUnwatched refuses to release workers that watch would adopt again at once.
func (e *Engine) checkUnwatched(ctx context.Context, configured map[lang.WorkerID]lang.Worker, tasks []task) error {
	holder, held, err := e.store.Holder(state.WatchLock)
	if err != nil || !held || holder.Command != watchCommand {
		return err
	}
	pauses, err := e.store.Pauses(ctx, e.clock.Now())
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if _, stays := configured[t.Worker]; t.Kind == record.Release && stays && !pauses.Covers(t.Worker) {
			return fmt.Errorf(`watch is running (pid %d) and would adopt %s again: stop it, or run "vrb pause" first`, holder.PID, t.Worker)
		}
	}
	return nil
}

// tidy ends what earlier applies have left. Its caller holds the apply lock.
func (e *Engine) tidy(ctx context.Context, config *lang.Config) (applied Applied, err error) {
	applied.Recovered, err = e.closeAbandoned(ctx, config)
	waiting, untied := e.tieLooseEnds(ctx, config)
	applied.Waiting = waiting
	return applied, errors.Join(err, untied)
}
