package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vrebalance/vrb/engine/internal/distress"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// mostFailures bounds the guard's tries at one worker from one pass to the next.
	mostFailures = 3
	// crashLoopSpan is the least time over which restarts are counted.
	crashLoopSpan = 10 * time.Minute
	// crashLoopPause keeps the cuts from coming back before somebody has had a look.
	crashLoopPause = 7 * 24 * time.Hour
)

// guard raises workers that starve between two passes. It needs only their
// runtimes: it waits for no metrics, no state, no lock and no other node.
type guard struct {
	*Engine
	announce func(Entry)
	work     sync.WaitGroup
	// idle fires when the loop has been too busy to call patrol.
	idle *time.Timer

	turn       chan struct{} // held through a patrol, and for the fields below it
	patrolled  time.Time
	starvation distress.Starvation
	restarts   distress.Restarts

	mu       sync.Mutex // for the fields below it
	briefing briefing
	reading  map[endpoint]bool // the nodes that have yet to answer
	fresh    readings          // since the last patrol
	batches  []batch
	lastRead moment
	followed roster // where moves have taken workers, until a pass finds them
	raising  map[lang.WorkerID]bool
	raisedAt map[lang.WorkerID]time.Time
	failures map[lang.WorkerID]int
	problems problemList
}

// briefing is what the last pass found, with the guard's own readings since.
type briefing struct {
	config    *lang.Config
	survey    survey
	histories map[string]record.History
	sampler   *sampler
}

// idlePatience lets the loop's own patrol come first whenever it can.
const idlePatience = tick + tick/10

// startGuard gives a guard that patrols by itself whenever its owner is late, until stop is called.
func (e *Engine) startGuard(ctx context.Context, announce func(Entry)) (g *guard, stop func()) {
	g = &guard{
		Engine: e, announce: announce, turn: make(chan struct{}, 1), idle: time.NewTimer(idlePatience), restarts: distress.Restarts{},
		reading: map[endpoint]bool{}, fresh: readings{}, followed: roster{}, raising: map[lang.WorkerID]bool{}, failures: map[lang.WorkerID]int{},
		raisedAt: map[lang.WorkerID]time.Time{},
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx)) // a move may outlast the context
	g.work.Go(func() {
		for {
			select {
			case <-g.idle.C:
				g.idle.Reset(idlePatience)
				g.patrol(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return g, func() {
		cancel()
		g.work.Wait()
		g.idle.Stop()
	}
}

// takeTurn is a channel's lock rather than a mutex, since it is held through waits on the clock.
func (g *guard) takeTurn() (end func()) {
	g.turn <- struct{}{}
	return func() { <-g.turn }
}

// brief tells the guard what a pass found, and has it look for crash loops in that.
func (g *guard) brief(ctx context.Context, b briefing) {
	b.survey = b.survey.clone()
	defer g.takeTurn()()
	looping := g.looping(b.config, b.survey.readings)
	g.mu.Lock()
	for id, at := range g.followed {
		if b.survey.isMoving(id) || b.survey.readings[id].Err != nil {
			b.survey.workers[id] = at
		} else {
			delete(g.followed, id)
		}
	}
	g.briefing, g.batches = b, b.survey.workers.batches()
	clear(g.failures)
	g.mu.Unlock()
	g.relieve(ctx, nil, looping)
}

// beginAt tells the guard of the readings that an interval begins with.
func (g *guard) beginAt(first readings) {
	defer g.takeTurn()()
	g.starvation.BeginAt(first)
	g.patrolled = g.clock.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.fresh)
}

// takeProblems gives those since it was last called.
func (g *guard) takeProblems() (problems problemList) {
	g.mu.Lock()
	defer g.mu.Unlock()
	problems, g.problems = g.problems, nil
	return problems
}

// patrol is one tick of the guard. It touches the state only if a worker is in distress.
func (g *guard) patrol(ctx context.Context) {
	defer g.takeTurn()()
	g.mu.Lock()
	b := g.briefing
	g.mu.Unlock()
	if b.config == nil || !b.config.Quotas.Guard || g.clock.Now().Sub(g.patrolled).Abs() < tick/2 {
		return
	}
	g.patrolled = g.clock.Now()
	g.idle.Reset(idlePatience)
	now := g.read(ctx)
	b.sampler.saw(now)
	g.relieve(ctx, g.starvation.See(now), g.looping(b.config, now))
}

func (g *guard) looping(config *lang.Config, now readings) []lang.WorkerID {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id := range g.followed { // a move is no crash
		g.restarts.Forget(id)
	}
	return g.restarts.See(now, g.clock.Now(), max(crashLoopSpan, (distress.LoopingRestarts+2)*config.Quotas.Interval))
}

// read gives the readings that have come in. A slow node's serve the next patrol.
func (g *guard) read(ctx context.Context) (now readings) {
	var pending []<-chan struct{}
	g.mu.Lock()
	g.briefing.survey.readAt, g.lastRead = g.lastRead, g.grants.now() // a slow node's readings are a patrol old
	for _, b := range g.batches {
		if g.reading[b.at] {
			continue
		}
		g.reading[b.at] = true
		hostUnknown := g.briefing.survey.hosts[b.at.node].Problem != ""
		pending = append(pending, inBackground(&g.work, func() { g.readNode(ctx, b, hostUnknown) }))
	}
	g.mu.Unlock()
	until := g.clock.Now().Add(tick / 4)
	for _, done := range pending {
		g.await(ctx, done, until)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now, g.fresh = g.fresh, readings{}
	maps.Copy(g.briefing.survey.readings, now)
	return now
}

func (g *guard) readNode(ctx context.Context, b batch, hostToo bool) {
	var host map[string]record.Host
	answer := g.runtimes.readAll(ctx, []batch{b}, withCounters)
	if hostToo && slices.ContainsFunc(b.workers, func(id lang.WorkerID) bool { return answer[id].Err == nil }) {
		host = g.runtimes.hosts(ctx, map[string]endpoint{b.at.node: b.at})
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.reading, b.at)
	maps.Copy(g.briefing.survey.hosts, host)
	for id, reading := range answer {
		if g.briefing.survey.workers[id].endpoint == b.at {
			g.fresh[id] = reading
		}
	}
}

// follow tells the guard which copy of a moving worker now does its work.
func (g *guard) follow(id lang.WorkerID, at location) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.followed[id] = at; g.briefing.config != nil {
		g.briefing.survey.workers[id] = at
		g.batches = g.briefing.survey.workers.batches()
	}
}

func (g *guard) relieve(ctx context.Context, alarms []distress.Alarm, looping []lang.WorkerID) {
	if len(alarms)+len(looping) == 0 {
		return
	}
	b := g.update(ctx)
	snapshot := b.survey.withoutHistories(g.clock.Now())
	snapshot.Histories = b.histories
	asks := asksFor(alarms, snapshot)
	for _, id := range looping {
		why := fmt.Sprintf("has restarted %d times under a limit that vrb cut", distress.LoopingRestarts)
		asks = append(asks, plan.Uncut(snapshot, id, plan.Reason{Code: plan.CrashLoop, Message: why}))
	}

	g.mu.Lock()
	asks = slices.DeleteFunc(asks, func(a plan.Ask) bool { return g.raising[a.Worker] || g.failures[a.Worker] >= mostFailures })
	r := g.newRaising(b.config, b.survey, snapshot, asks)
	for _, t := range r.tasks {
		g.raising[t.Worker] = true
	}
	g.mu.Unlock()
	r.onEnd = func(change record.Change) { g.ended(change, b.sampler) }
	g.await(ctx, inBackground(&g.work, func() {
		entry, err := r.carryOut(ctx, record.ByGuard)
		err = errors.Join(err, g.pauseLooping(ctx, b.survey, entry))
		g.mu.Lock()
		g.problems.merge(entry.undone()...)
		g.problems.add(theState, err)
		g.mu.Unlock()
		g.announce(entry)
	}), g.clock.Now().Add(tick/2))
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
		s.found, s.hosts, s.holds, s.readAt = b.survey.found, b.survey.hosts, b.survey.holds, b.survey.readAt
		b.survey = s
	default:
	}
	b.survey.refuseOtherEngines()
	return b
}

func (g *guard) ended(change record.Change, sampler *sampler) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.raising, change.Worker)
	if change.Outcome == record.Done {
		sampler.raised(change.Worker, change.To.Limit)
		g.raisedAt[change.Worker] = g.clock.Now()
	} else {
		g.failures[change.Worker]++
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
