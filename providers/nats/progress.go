package nats

import (
	"errors"

	"github.com/vrebalance/vrb/providers/internal/lag"
)

var (
	errRecreated = errors.New("it was made anew, or set back")
	errDropped   = errors.New("the stream drops messages before they are delivered, by a limit or a purge")
)

// snapshot is the part of JetStream's answers that tells of progress.
type snapshot struct {
	stream struct {
		Config struct{ Retention string }
		State  struct {
			First int64 `json:"first_seq"`
		}
	}
	consumer struct {
		Created string
		Config  struct {
			Filter  string   `json:"filter_subject"`
			Filters []string `json:"filter_subjects"`
		}
		Delivered struct {
			Times    int64 `json:"consumer_seq"` // redeliveries too
			Position int64 `json:"stream_seq"`
		}
		Undelivered    int64 `json:"num_pending"`
		Unacknowledged int64 `json:"num_ack_pending"`
	}
}

func (s snapshot) isFiltered() bool {
	return s.consumer.Config.Filter != "" || len(s.consumer.Config.Filters) > 0
}

// isOvertaken reports whether the stream has lost the message that was to be delivered next.
func (s snapshot) isOvertaken() bool {
	// Where acknowledged messages are removed, a gap may be those of other subjects.
	telling := !s.isFiltered() || s.stream.Config.Retention == "limits"
	return telling && s.consumer.Undelivered > 0 && s.stream.State.First > s.consumer.Delivered.Position+1
}

// progress turns snapshots into the two counters. A stream's sequence numbers
// will not do for them, since they also count what a consumer's filter leaves out.
type progress struct {
	last     *snapshot
	passed   int64 // messages that were delivered, or lost, since the first snapshot
	produced int64
}

func (p *progress) advance(now snapshot) lag.Reading {
	before := p.last
	if p.last = &now; before == nil {
		before = &now
	}
	times := now.consumer.Delivered.Times - before.consumer.Delivered.Times
	moved := now.consumer.Delivered.Position - before.consumer.Delivered.Position
	// Redeliveries add only to the one, and other subjects only to the other.
	p.passed += max(min(times, moved), 0)
	lost := p.produced - p.passed - now.consumer.Undelivered
	p.passed += max(lost, 0)
	p.produced = p.passed + now.consumer.Undelivered

	var doubt error
	skipped := moved > times
	if now.isFiltered() {
		skipped = lost > 0
	}
	switch removed := now.stream.State.First > before.stream.State.First; {
	case now.consumer.Created != before.consumer.Created || times < 0 || moved < 0:
		doubt = errRecreated
	case removed && (skipped || now.isOvertaken()):
		doubt = errDropped
	}
	return lag.Single(float64(p.produced), float64(p.passed-now.consumer.Unacknowledged), doubt)
}
