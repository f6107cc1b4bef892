package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// Pause is a pause that is in force.
type Pause struct {
	Target string    `json:"target,omitempty"` // an address; empty for every worker
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until,omitzero"` // zero for until it is resumed
	Reason string    `json:"reason,omitempty"`
	All    bool      `json:"all,omitempty"` // it stops raises too
}

// PauseOptions are the settings of [Engine.Pause].
type PauseOptions struct {
	Targets lang.Addresses // every worker if it is empty
	// For is how long the pause lasts: until it is resumed if unknown. A known 0
	// starts no pause and ends none.
	For record.Maybe[time.Duration]
	// Raise lifts the limits to hold the peak and the present load. With a pause, they
	// go back to at least those that the workers were adopted with.
	Raise bool
	All   bool // stop raises too
}

// Paused is what [Engine.Pause] did.
type Paused struct {
	Pauses   []Pause   `json:"pauses"`           // those that it started
	Raised   *Applied  `json:"raised,omitempty"` // set if it was asked to raise
	Warnings []Problem `json:"warnings,omitempty"`
}

// Pause stops cuts and moves. When it returns none is under way, but for a move
// that had begun. The pause stands even if the raise fails.
func (e *Engine) Pause(ctx context.Context, config *lang.Config, options PauseOptions) (Paused, error) {
	if err := e.checkPause(ctx, config, options); err != nil {
		return Paused{}, err
	}
	pauses := options.pauses(e.clock.Now())
	if err := e.store.Pause(ctx, pauses...); err != nil {
		return Paused{}, fmt.Errorf("pause: %w", err)
	}
	result := Paused{Pauses: pausesOf(pauses)}
	unlock, unsettled := e.awaitPass(ctx)
	if unlock != nil {
		defer unlock()
	}
	// To stop the lender and no more would leave each worker with what it needs at its quietest.
	endsLoans := options.All && len(pauses) > 0 && e.isLending()
	if !options.Raise && !endsLoans {
		return result, unsettled
	}
	var raised Applied
	if unlock != nil {
		raised, unsettled = e.tidy(ctx, config)
	}
	// With no pause of its own it stands in for a watch that crashed.
	entry, warnings, err := e.raiseUnwatched(ctx, config, unwatched{targets: options.Targets, distrusted: len(pauses) > 0, loansOnly: !options.Raise})
	if endsLoans {
		err = errors.Join(err, e.endAllLoans(ctx, config, options.Targets))
	}
	if !options.Raise && len(entry.Changes) == 0 {
		return result, errors.Join(unsettled, err)
	}
	raised.Entry = entry
	result.Raised, result.Warnings = &raised, warnings
	return result, errors.Join(unsettled, err)
}

func (e *Engine) checkPause(ctx context.Context, config *lang.Config, options PauseOptions) error {
	if options.For.Value < 0 {
		return fmt.Errorf("cannot pause for %s: give a time of 0 or more", options.For.Value)
	}
	if len(options.Targets) == 0 {
		return nil
	}
	adopted, err := e.ledger(ctx)
	if err != nil {
		return err
	}
	named := map[lang.Address]bool{}
	for _, id := range append(sortedIDs(workersOf(config)), sortedIDs(adopted)...) {
		named[lang.Address(id)], named[lang.Address{Topology: id.Topology}] = true, true
	}
	for _, target := range options.Targets {
		if !named[target] {
			return fmt.Errorf("%s is in neither the configuration nor the state, so nothing was paused", target)
		}
	}
	return nil
}

func (o PauseOptions) pauses(now time.Time) record.Pauses {
	pause := record.Pause{Since: now, All: o.All}
	if o.For.Known {
		if o.For.Value == 0 {
			return nil
		}
		pause.Until = now.Add(o.For.Value)
	}
	if len(o.Targets) == 0 {
		return record.Pauses{pause}
	}
	var pauses record.Pauses
	for _, pause.Target = range o.Targets {
		pauses = append(pauses, pause)
	}
	return pauses
}

// awaitPass waits for a pass of watch that began before the pause, and takes the
// apply lock. It does not wait for a move or for another command, and then gives no lock.
func (e *Engine) awaitPass(ctx context.Context) (unlock func(), err error) {
	for range passPatience / tick {
		unlock, err = e.store.Lock(ctx, state.ApplyLock, "pause", tick)
		holder, busy := lockedBy(err)
		if !busy {
			return unlock, err
		}
		if s, _ := e.recorded(ctx); len(s.openMoves) > 0 || holder.Command != watchCommand && holder.Command != "" {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("the pause is in force, but watch may still be ending a change: %w", err)
}

// Resumed is what [Engine.Resume] did.
type Resumed struct {
	Ended []Pause `json:"ended"`
	// Remaining are the pauses still in force. One of them may cover a target.
	Remaining []Pause `json:"remaining"`
}

// Resume ends the pauses within the targets, or all of them if there is no target.
func (e *Engine) Resume(ctx context.Context, targets lang.Addresses) (Resumed, error) {
	now := e.clock.Now()
	ended, err := e.store.Resume(ctx, now, targets)
	if err != nil {
		return Resumed{}, fmt.Errorf("resume: %w", err)
	}
	remaining, err := e.store.Pauses(ctx, now)
	return Resumed{Ended: pausesOf(ended), Remaining: pausesOf(remaining)}, err
}

func pausesOf(pauses record.Pauses) []Pause {
	shown := make([]Pause, len(pauses))
	for i, pause := range pauses {
		shown[i] = Pause{Since: pause.Since.UTC(), Until: pause.Until.UTC(), Reason: pause.Reason, All: pause.All}
		if pause.Target != (lang.Address{}) {
			shown[i].Target = pause.Target.String()
		}
	}
	return shown
}
