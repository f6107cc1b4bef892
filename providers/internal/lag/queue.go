package lag

import (
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// ErrUnread is wrapped by a doubt that comes of missing samples.
var ErrUnread = errors.New("the counters went unread")

var (
	errNoProduced    = errors.New("what was produced has no recent count")
	errNoConsumed    = errors.New("what was consumed has no recent count")
	errProducedReset = errors.New("the count of what was produced went back")
	errConsumedReset = errors.New("the count of what was consumed went back, as after a restart or a reset offset")
	errAhead         = errors.New("more was consumed than produced, so the counters do not count the same events from the same start")
	errTooRare       = errors.New("the interval has no new sample; quotas.interval must be longer than the time between two")
)

// queue is one partition, whose events are consumed in about the order they came in.
type queue struct {
	produced, consumed curve
	reset              error // in the interval under way
}

func (q *queue) addProduced(s Sample) {
	if len(q.produced) > 0 && s.Count < q.produced.last().Count {
		q.produced, q.reset = nil, errProducedReset
	}
	q.produced = append(q.produced, s)
}

func (q *queue) addConsumed(s Sample) {
	if len(q.consumed) > 0 && s.Count < q.consumed.last().Count {
		q.consumed, q.reset = nil, errConsumedReset
	}
	q.consumed = append(q.consumed, s)
}

// account is one queue's interval.
type account struct {
	rate    record.Maybe[lang.Rate]
	backlog record.Maybe[float64]
	wait    record.Maybe[wait]
	doubt   error
}

func (s Signal) isFresh(c curve, now time.Time) bool {
	return len(c) > 0 && now.Sub(c.last().At) <= s.staleAfter()
}

func (q *queue) account(from, to time.Time, s Signal) (a account) {
	if !s.isFresh(q.produced, to) {
		return account{doubt: fmt.Errorf("%w: %w", ErrUnread, errNoProduced)}
	}
	first, last := q.produced.upTo(from), q.produced.last()
	if last.At.After(first.At) && first.At.Sub(from).Abs() <= s.staleAfter() {
		a.rate = record.Some(lang.Rate((last.Count - first.Count) / last.At.Sub(first.At).Seconds()))
	}
	switch {
	case !s.isFresh(q.consumed, to):
		a.doubt = fmt.Errorf("%w: %w", ErrUnread, errNoConsumed)
	case !last.At.After(from):
		a.doubt = errTooRare
	case q.isAhead(s):
		a.doubt = errAhead
	default:
		done := q.consumed.last()
		a.backlog = record.Some(max(q.produced.at(done.At)-done.Count, 0))
		a.wait, a.doubt = q.wait(from, to, s)
	}
	if q.reset != nil {
		a.doubt = q.reset
	}
	return a
}

// isAhead allows for the two counters not being read at the same instant.
func (q *queue) isAhead(s Signal) bool {
	last := q.produced.last()
	earlier := q.consumed.upTo(last.At.Add(-s.Step / 2))
	return earlier.At.Before(last.At) && earlier.Count > last.Count
}

// wait is unknown if no event had one, or if gaps could hide or make a miss.
func (q *queue) wait(from, to time.Time, s Signal) (w record.Maybe[wait], doubt error) {
	if waits := q.waits(from, s); len(waits) > 0 {
		w = record.Some(statistic(waits, s.SLO))
	}
	unproduced, longestProduced := q.produced.gaps(from, to, s.longestGap())
	unconsumed, longestConsumed := q.consumed.gaps(from, to, s.longestGap())
	longest := max(longestProduced, longestConsumed, s.Step)
	switch finest := lang.FinestSLO(s.grain()); {
	case s.SLO.Latency < finest:
		doubt = fmt.Errorf("the SLO is finer than the signal: the counters are sampled every %s, so set its latency to %s or more, or sample them more often", s.Step, finest)
	case max(unproduced, unconsumed).Seconds() > s.tail()*to.Sub(from).Seconds():
		doubt = fmt.Errorf("%w for %s", ErrUnread, longest.Round(time.Millisecond))
	}
	if doubt != nil && w.Value.length <= s.SLO.Latency+longest {
		return record.Maybe[wait]{}, doubt
	}
	return w, doubt
}

// forget drops what no later interval needs.
func (q *queue) forget(now time.Time, s Signal) {
	q.reset = nil
	if len(q.consumed) > 0 {
		q.consumed = q.consumed.since(q.consumed.index(now.Add(-s.Trail)))
	}
	if len(q.produced) > 0 {
		needed := q.produced.index(now)
		if len(q.consumed) > 0 {
			// The sample before the first event that is still to be consumed.
			needed = min(needed, max(q.produced.firstWith(q.consumed.last().Count+0.5)-1, 0))
		}
		q.produced = q.produced.since(needed)
	}
}
