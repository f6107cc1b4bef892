package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/bo"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// sizing works out what one topology wants, before nodes are shared.
//
// What a worker wants follows from observations alone, never from its live
// limit, so a plan straight after an apply has nothing to change.
type sizing struct {
	topology lang.Topology
	quotas   lang.Quotas
	options  Options
	now      time.Time
	workers  []*worker

	record   history.Record
	newest   record.Observation                // as it was recorded
	measured record.Maybe[record.Milliseconds] // the newest latency, where the record has it as if on the planned nodes
	observed []*worker                         // those of record, in its order
	// problems are what the limits must solve, the horizon's first. There are
	// none unless the model chose the limits.
	problems  []*bo.Problem
	exploring bool
	probing   bool
	warnings  []string
}

func (in *inputs) size(topology lang.Topology) *sizing {
	s := &sizing{topology: topology, quotas: in.config.Quotas, options: in.options, now: in.snapshot.Now}
	for _, config := range topology.Workers {
		s.workers = append(s.workers, in.worker(config))
	}
	past := in.snapshot.Histories[topology.Name]
	if len(past.Recent) > 0 {
		s.read(past)
		s.newest = past.Recent[len(past.Recent)-1]
		s.measured = s.record.Newest().Latency
		s.measured.Value = in.unconverted[topology.Name].Recent[len(past.Recent)-1].Latency.Value
	}
	s.sizeUnobserved(in.nodes)
	unreachable := s.holdIfUnreachable()
	s.restrictIfUnmeasured()
	switch {
	case len(s.observed) == 0:
	case s.isOutdated():
		if !unreachable {
			s.holdOutdated()
		}
	case unreachable || s.holdIfIncomplete(past):
		if s.newestIs(history.Saturated) || s.newestIs(history.Backlogged) {
			s.relieve()
		}
	case s.quotas.Algorithm == lang.VRebalance:
		s.sizeAsPublished()
	default:
		s.sizeObserved()
	}
	s.enforceBounds()
	for _, w := range s.workers {
		w.confine()
	}
	return s
}

func (s *sizing) read(past record.History) {
	s.record = history.Read(s.topology, past, s.options.Tuning)
	for _, w := range s.workers {
		if i := len(s.observed); i < len(s.record.Workers) && s.record.Workers[i].ID == w.ID {
			s.observed = append(s.observed, w)
			w.demand = s.record.Newest().Workers[i].Usage.Value
		}
	}
	if !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.connected }) {
		s.now = s.record.Newest().End
	}
}

// sizeObserved goes by the state that the newest interval shows.
func (s *sizing) sizeObserved() {
	newest := s.record.Newest()
	switch condition := newest.Condition; {
	case condition == history.Saturated, condition == history.Backlogged:
		s.relieve()
	case condition == history.Idle:
		s.restrictIfStalled()
		s.sizeIdle()
	case s.options.RaiseOnly && s.options.Horizon > 0 && s.optimise():
		// Limits that are about to be left alone must hold the peak, whatever is unknown now.
	case condition == history.Unmeasured:
		s.holdUnmeasured()
	case condition == history.Stale:
		s.awaitWindow()
	case s.giveBackIfFutile():
	case s.optimise():
	default:
		s.sizeWithoutModel()
	}
	s.deferCuts()
	s.awaitWarmUp()
}

// enforceBounds applies what the configuration says outright, which needs no observation.
func (s *sizing) enforceBounds() {
	for _, w := range s.workers {
		current := lang.Millicores(w.current.Value)
		switch {
		case w.closed() || w.problem != "":
		case w.CPU > 0:
			w.want, w.sized, w.defended, w.kept = w.CPU, true, 0, 0
			w.reasons = always(Reason{Pinned, "is pinned at " + w.CPU.String()})
		case w.sized && w.want == w.Floor && w.reasons.cut.Code == SpareCPU:
			w.reasons.raised = Reason{Bounded, "its min_cpu is " + w.MinCPU.String()}
		case w.sized, w.current.Value == record.NoLimit:
		case current < w.MinCPU:
			w.ask(current, always(Reason{Bounded, "its min_cpu is " + w.MinCPU.String()}))
		case current > w.Ceiling && current > w.MaxCPU:
			w.ask(current, always(Reason{Bounded, "its max_cpu is " + w.MaxCPU.String()}))
			w.forbidCut(w.current.Value)
		}
		if w.sized && w.MaxCPU > 0 && w.CPU == 0 && w.want == w.Ceiling {
			w.reasons.cut = Reason{Bounded, "its max_cpu is " + w.MaxCPU.String()}
		}
	}
}

// holdAll holds every worker, and warns.
func (s *sizing) holdAll(cause Cause, why string) {
	for _, w := range s.workers {
		w.hold(Reason{cause, why})
	}
	s.restrict(Reason{cause, why})
	s.warn("holds its limits: %s", why)
}

// restrict forbids every cut in the topology that the configuration does not call for.
func (s *sizing) restrict(why Reason) {
	for _, w := range s.workers {
		w.restrict(Soft, why)
	}
}

func (s *sizing) warn(format string, args ...any) {
	s.warnings = append(s.warnings, lang.Address{Topology: s.topology.Name}.String()+" "+fmt.Sprintf(format, args...))
}
