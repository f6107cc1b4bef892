package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/engine/internal/distress"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// mostFailures bounds the guard's tries at one worker from one pass to the next.
	mostFailures = 3
	// crashLoopPause keeps the cuts from coming back before somebody has had a look.
	crashLoopPause = 7 * 24 * time.Hour
)

func (g *guard) relieve(ctx context.Context, alarms []distress.Alarm, looping []lang.WorkerID) {
	if len(alarms)+len(looping) == 0 {
		return
	}
	b := g.update(ctx)
	raises := []<-chan struct{}{g.raise(ctx, b, alarms, looping)}
	seconds := b.survey.secondCopies()
	if alarms = slices.DeleteFunc(slices.Clone(alarms), func(a distress.Alarm) bool { return seconds[a.Worker].node == "" }); len(alarms) > 0 {
		b.survey = b.survey.fromOtherEnd()
		raises = append(raises, g.raise(ctx, b, alarms, nil))
	}
	until := g.clock.Now().Add(tick / 2)
	for _, done := range raises {
		g.await(ctx, done, until)
	}
}

// raise begins the raises, and gives a channel that is closed when they have ended.
func (g *guard) raise(ctx context.Context, b briefing, alarms []distress.Alarm, looping []lang.WorkerID) <-chan struct{} {
	b.survey = b.survey.clone() // a raise may adopt
	snapshot := b.survey.withoutHistories(g.clock.Now())
	snapshot.Histories = b.histories
	asks := asksFor(alarms, snapshot)
	for _, id := range looping {
		why := fmt.Sprintf("has restarted %d times under a limit that vrb cut", distress.LoopingRestarts)
		asks = append(asks, plan.Uncut(snapshot, id, plan.Reason{Code: plan.CrashLoop, Message: why}))
	}

	g.mu.Lock()
	asks = slices.DeleteFunc(asks, func(a plan.Ask) bool {
		on := workerOn{a.Worker, b.survey.workers[a.Worker].node}
		return g.raising[on] || g.failures[on] >= mostFailures
	})
	r := g.newRaising(b.config, b.survey, snapshot, asks)
	for _, t := range r.tasks {
		g.raising[t.subject()] = true
	}
	g.mu.Unlock()
	r.onEnd = func(change record.Change) { g.ended(change, b.sampler) }
	return inBackground(&g.work, func() {
		entry, err := r.carryOut(ctx, record.ByGuard)
		err = errors.Join(err, g.pauseLooping(ctx, b.survey, entry))
		g.mu.Lock()
		g.problems.merge(entry.undone()...)
		g.problems.add(theState, err)
		g.mu.Unlock()
		g.announce(entry)
	})
}

// update gives the briefing with the latest readings, and with the state as it
// is now if that answers at once.
func (g *guard) update(ctx context.Context) briefing {
	answer := make(chan survey, 1)
	g.await(ctx, inBackground(&g.work, func() {
		if s, err := g.recorded(ctx); err == nil {
			answer <- s
		}
	}), g.clock.Now().Add(tick/4))

	g.mu.Lock()
	defer g.mu.Unlock()
	b := g.briefing
	b.survey = b.survey.clone()
	select {
	case s := <-answer:
		s.found, s.copies, s.hosts, s.holds, s.readAt = b.survey.found, b.survey.copies, b.survey.hosts, b.survey.holds, b.survey.readAt
		b.survey = s
	default:
	}
	b.survey.refuseOtherEngines()
	return b
}

func (g *guard) ended(change record.Change, sampler *sampler) {
	g.mu.Lock()
	defer g.mu.Unlock()
	on := workerOn{change.Worker, change.To.Node}
	delete(g.raising, on)
	if change.Outcome == record.Done {
		sampler.raised(change.Worker, change.To.Limit)
		g.raisedAt[change.Worker] = g.clock.Now()
	} else {
		g.failures[on]++
	}
}

func (g *guard) pauseLooping(ctx context.Context, s survey, entry Entry) error {
	var pauses record.Pauses
	for _, change := range entry.Changes {
		if change.Reason.Code == plan.CrashLoop && !s.pauses.Covers(change.ID()) {
			now := g.clock.Now()
			pauses = append(pauses, record.Pause{
				Target: lang.Address(change.ID()), Since: now, Until: now.Add(crashLoopPause),
				Reason: fmt.Sprintf("it kept restarting at %s; give it a min_cpu, and resume", change.Before),
			})
		}
	}
	if len(pauses) == 0 {
		return nil
	}
	return g.store.Pause(ctx, pauses...)
}

// holds keeps a pass from undoing a raise that came too late to show in its interval.
func (g *guard) holds() (holds []record.Hold) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := g.clock.Now()
	maps.DeleteFunc(g.raisedAt, func(_ lang.WorkerID, at time.Time) bool { return now.Sub(at).Abs() >= distress.MostPatience })
	for _, id := range sortedIDs(g.raisedAt) {
		holds = append(holds, record.Hold{Target: lang.Address(id), Kind: record.JustRaised, Why: "has just been raised by the guard"})
	}
	return holds
}
