package nats

import (
	"errors"
	"testing"
)

func TestProgress(t *testing.T) {
	at := func(filter string, first, position, times, undelivered int64) (s snapshot) {
		s.stream.Config.Retention, s.stream.State.First, s.consumer.Config.Filter = "limits", first, filter
		s.consumer.Delivered.Position, s.consumer.Delivered.Times, s.consumer.Undelivered, s.consumer.Unacknowledged = position, times, undelivered, 2
		return s
	}
	for name, c := range map[string]struct {
		before, now        snapshot
		produced, consumed float64 // in between
		doubt              error
	}{
		"at work":           {at("", 1, 10, 10, 5), at("", 1, 20, 20, 8), 13, 10, nil},
		"redeliveries":      {at("", 1, 10, 10, 5), at("", 1, 12, 40, 3), 0, 2, nil},
		"other subjects":    {at("a", 1, 10, 5, 5), at("a", 50, 100, 15, 5), 10, 10, nil},
		"skipped":           {at("", 1, 10, 10, 5), at("", 25, 30, 15, 5), 5, 5, errDropped},
		"overtaken":         {at("a", 1, 10, 10, 5), at("a", 20, 10, 10, 5), 0, 0, errDropped},
		"purged":            {at("a", 1, 10, 10, 50), at("a", 200, 199, 10, 0), 0, 50, errDropped},
		"starts over again": {at("", 1, 10, 10, 0), at("", 1, 0, 0, 10), 10, 0, errRecreated},
	} {
		var p progress
		before, now := p.advance(c.before), p.advance(c.now)
		if now.Produced[""].Count-before.Produced[""].Count != c.produced || now.Consumed[""].Count-before.Consumed[""].Count != c.consumed || !errors.Is(now.Doubt, c.doubt) {
			t.Errorf("%s: got %+v after %+v", name, now, before)
		}
	}
}
