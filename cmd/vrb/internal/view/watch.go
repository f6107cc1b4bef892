package view

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// Watch tells the story of a run of watch. A topology is shown when there is
// news of it, and now and then when there is none. Small steps that follow the
// load are gathered until they add up, so that they do not bury the rest.
type Watch struct {
	out     *terminal.Stream
	dryRun  bool
	stories map[string]*story // by topology
	warned  warned
}

// NewWatch starts a story. In a dry run it tells of changes that were only planned.
func NewWatch(out *terminal.Stream, dryRun bool) *Watch {
	return &Watch{out: out, dryRun: dryRun, stories: map[string]*story{}}
}

func (w *Watch) story(topology string) *story {
	if w.stories[topology] == nil {
		w.stories[topology] = newStory(topology)
	}
	return w.stories[topology]
}

// Apply takes in changes. Those of a pass wait for it.
func (w *Watch) Apply(entry engine.Entry) {
	if entry.Origin == record.ByStop {
		w.Flush(entry.Started)
		defer w.tellChanges(entry.Started, plain("stopping, so the limits rise"))
	}
	for _, change := range entry.Changes {
		switch s := w.story(change.Topology); {
		case change.Kind == record.Move:
			s.move(w.out, entry.Started, change)
		case entry.Origin == record.ByGuard:
			s.guard(w.out, entry.Started, change)
		default:
			s.add(change)
		}
	}
}

// Flush shows the changes that are still being gathered.
func (w *Watch) Flush(now time.Time) { w.tellChanges(now, plain("since last shown")) }

func (w *Watch) tellChanges(now time.Time, headline terminal.Span) {
	for _, name := range slices.Sorted(maps.Keys(w.stories)) {
		if s := w.stories[name]; len(s.pending) > 0 {
			s.tell(w.out, now, headline)
		}
	}
}

// Pass takes in the end of an interval, and shows what is news.
func (w *Watch) Pass(pass engine.Pass) {
	observations, outlooks := map[string]record.Observation{}, map[string]plan.Outlook{}
	for _, observation := range pass.Observations {
		observations[observation.Topology] = observation
	}
	for _, outlook := range pass.Plan.Topologies {
		outlooks[outlook.Name] = outlook
	}
	for _, workers := range byTopology(pass.Plan.Changes) {
		s := w.story(workers[0].Topology)
		if w.dryRun {
			s.imagine(workers)
		}
		s.pass(w.out, pass, observations[s.topology], outlooks[s.topology], workers)
	}
	w.warn(pass)
}

// warn leaves it to the engine's log to say why a worker cannot be read.
func (w *Watch) warn(pass engine.Pass) {
	causes := unreadCauses(pass.Plan)
	for _, warning := range w.warned.news(pass.Plan.Warnings) {
		if _, logged := causes.of(warning); !logged {
			w.out.Line(stamp(pass.Time), terminal.BoldYellow.Text("Warning: "), plain(warning))
		}
	}
}

// warned holds the warnings of the last pass, less their numbers.
type warned map[string]bool

// news gives a warning once, however long it lasts and its figures wander.
func (w *warned) news(warnings []string) (fresh []string) {
	figures, current := regexp.MustCompile(`[\d.,]+`), warned{}
	for _, warning := range warnings {
		gist := figures.ReplaceAllString(warning, "")
		if current[gist] = true; !(*w)[gist] {
			fresh = append(fresh, warning)
		}
	}
	*w = current
	return fresh
}
