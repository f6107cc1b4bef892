// Package caution sizes a worker from the kernel's counters alone, for a
// topology whose latency nothing measures.
//
// It cannot tell how much throttling the events would bear, so it aims at none.
package caution

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

// oneCore is what having no limit is taken for, since a thread can use no more.
const oneCore = 1000

// Worker is what the intervals that have been added show of one worker.
type Worker struct {
	Name     string
	Replicas int
	// Lent is set where a lender will go on following it, so that a base is its limit.
	Lent bool
	// Settling is the time from which a limit restrains cuts.
	Settling time.Time
	Tuning   *tuning.Tuning

	// Peak is its highest use, for each of today's replicas.
	Peak   record.Usage
	PeakAt time.Time
	// Squeezed is the interval whose waiting for CPU asks for the most.
	Squeezed Squeeze
	// Settled is for how long its use is known since Settling.
	Settled time.Duration

	highest record.Usage // limit since Settling
	latest  record.Limit
}

// Squeeze is an interval in which a worker waited for its quota.
type Squeeze struct {
	At    time.Time
	Limit record.Limit
	// Share is of its periods or, if Stalled is set, of the time.
	Share   lang.Share
	Stalled bool
	needs   record.Usage
}

// Add takes in the next interval.
func (w *Worker) Add(o *record.Observation) {
	sample, _ := o.Worker(w.Name)
	settling := o.End.After(w.Settling)
	if sample.Usage.Known && settling {
		w.Settled += o.Window
	}
	growth := record.Usage(max(float64(sample.Replicas.Value)/float64(w.Replicas), 1))
	use := max(sample.Usage.Value, sample.Lending.Value.Peak) * growth
	if slices.ContainsFunc(o.Workers, history.IsSaturated) { // it or those behind it were offered more
		use /= record.Usage(w.Tuning.Relief.BlindlyServed)
	}
	if sample.Usage.Known && use >= w.Peak {
		w.Peak, w.PeakAt = use, o.End
	}
	if !sample.Limit.Known {
		return
	}
	if squeeze := w.squeezeOf(sample); squeeze.needs*growth > w.Squeezed.needs {
		w.Squeezed = squeeze
		w.Squeezed.At, w.Squeezed.needs = o.End, squeeze.needs*growth
	}
	if settling {
		w.highest = max(w.highest, record.Usage(sample.Limit.Value.Or(oneCore)))
	}
	if w.latest = sample.Limit.Value; sample.Lending.Known && !w.Lent { // loans took its bursts, so the base proves nothing
		if w.latest = record.NoLimit; settling {
			w.highest = max(w.highest, oneCore)
		}
	}
}

func (w *Worker) squeezeOf(sample record.WorkerSample) Squeeze {
	s, tuned := Squeeze{Limit: sample.Limit.Value, Share: sample.Throttled.Value}, w.Tuning.Caution
	if stalled := sample.Lending.Value.Stalled; stalled > s.Share {
		s.Share, s.Stalled = stalled, true
	}
	switch {
	case sample.WarmingUp:
	case float64(s.Share) >= tuned.Harmful:
		s.needs = record.Usage(tuned.Raise * float64(s.Limit))
	case float64(s.Share) >= tuned.Felt:
		s.needs = record.Usage(s.Limit)
	}
	return s
}

// Rule is what has set a limit.
type Rule int

// The rules.
const (
	ByUse     Rule = iota // a multiple of the peak
	BySqueeze             // it has waited under a limit
	ByStep                // one cut goes no deeper
	ByLatest              // the newest limit is near enough
)

// Limit gives the highest that any rule asks for. A cut that saves no more than a share is not made.
func (w *Worker) Limit(leastSaving lang.Share) (record.Usage, Rule) {
	tuned, latest := w.Tuning.Caution, record.Usage(w.latest)
	limit, rule := record.Usage(tuned.Headroom)*w.Peak, ByUse
	if step := record.Usage(tuned.Deepest) * w.highest; step > limit {
		limit, rule = step, ByStep
	}
	// Only waiting, or a use close to the limit, is a reason to raise it.
	if roomy := w.Peak <= record.Usage(w.Tuning.Replay.Busiest)*latest; w.latest != record.NoLimit && roomy && limit >= record.Usage(1-leastSaving)*latest {
		limit, rule = latest, ByLatest
	}
	if w.Squeezed.needs > 0 && w.Squeezed.needs >= limit {
		return w.Squeezed.needs, BySqueeze
	}
	return limit, rule
}
