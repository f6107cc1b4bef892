package lag

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// Ledger follows the counters of a topology's partitions from one interval to
// the next. Each counter's samples must be added oldest first.
type Ledger struct {
	signal Signal
	queues map[string]*queue
	doubt  error // of the interval under way
}

// NewLedger returns one with no samples.
func NewLedger(signal Signal) *Ledger { return &Ledger{signal: signal, queues: map[string]*queue{}} }

// Produced adds a sample. The name of an only partition may be empty.
func (l *Ledger) Produced(partition string, s Sample) { l.queue(partition).addProduced(s) }

// Consumed adds a sample.
func (l *Ledger) Consumed(partition string, s Sample) { l.queue(partition).addConsumed(s) }

// Doubt keeps the interval under way from meeting the SLO. It ignores nil.
func (l *Ledger) Doubt(why error) { l.doubt = cmp.Or(l.doubt, why) }

func (l *Ledger) queue(partition string) *queue {
	if l.queues[partition] == nil {
		l.queues[partition] = &queue{}
	}
	return l.queues[partition]
}

// Settle ends an interval, after which no sample may have been added. The load
// and the backlog are those of all partitions, and the latency that of the
// worst. The error says why a figure is unknown, or only a bound.
func (l *Ledger) Settle(from, to time.Time) (record.Traffic, error) {
	if len(l.queues) == 0 {
		l.Doubt(ErrUnread)
	}
	var traffic record.Traffic
	traffic.Rate.Known, traffic.Backlog.Known = len(l.queues) > 0, len(l.queues) > 0
	var worst record.Maybe[wait]
	for _, partition := range slices.Sorted(maps.Keys(l.queues)) {
		q := l.queues[partition]
		a := q.account(from, to, l.signal)
		traffic.Rate, traffic.Backlog = sum(traffic.Rate, a.rate), sum(traffic.Backlog, a.backlog)
		if w := a.wait.Value; a.wait.Known {
			worst = record.Some(wait{max(worst.Value.length, w.length), worst.Value.atLeast || w.atLeast})
		}
		if a.doubt != nil && partition != "" {
			a.doubt = fmt.Errorf("in %s, %w", partition, a.doubt)
		}
		l.Doubt(a.doubt)
		if q.forget(to, l.signal); !l.signal.isFresh(q.produced, to) && !l.signal.isFresh(q.consumed, to) {
			delete(l.queues, partition)
		}
	}
	doubt := l.doubt
	l.doubt = nil
	return l.signal.judged(traffic, worst, doubt)
}

func sum[T ~float64](a, b record.Maybe[T]) record.Maybe[T] {
	if !a.Known || !b.Known {
		return record.Maybe[T]{}
	}
	return record.Some(a.Value + b.Value)
}

// judged fills in the latency, as far as it can be vouched for.
func (s Signal) judged(traffic record.Traffic, worst record.Maybe[wait], doubt error) (record.Traffic, error) {
	w, grain := worst.Value, s.grain()
	missed := w.length > s.SLO.Latency
	if doubt != nil && traffic.Rate.Value == 0 {
		traffic.Rate.Known = false // an idle topology would be cut
	}
	if !worst.Known || (doubt != nil && !missed) {
		return traffic, doubt
	}
	// What is too short to see is put in the middle of where it may lie.
	traffic.Latency = record.Some(record.MillisecondsOf(max(w.length, grain/2)))
	traffic.Percentile, traffic.AtLeast = record.Some(s.SLO.Percentile), w.atLeast || doubt != nil
	if !missed && w.length+grain > s.SLO.Latency {
		traffic.AtLeast = true
		return traffic, fmt.Errorf("events wait nearly as long as the SLO allows, and the counters may hide up to %s of a wait", grain)
	}
	return traffic, doubt
}
