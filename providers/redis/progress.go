package redis

import (
	"errors"

	"github.com/vrebalance/vrb/providers/internal/lag"
)

var (
	errNoLag   = errors.New("the group's lag is unknown until it catches up, as after XDEL or XGROUP SETID")
	errTrimmed = errors.New("entries are trimmed before the group has read them, or nearly so")
	errMoved   = errors.New("the group's position was set back")
)

// nodeEntries is how many entries MAXLEN ~ trims at once, by default.
const nodeEntries = 100

// progress turns snapshots into the two counters.
type progress struct {
	last *snapshot
	// drift is how far Redis's lag is too high. Version 7.0 goes on counting
	// entries that were trimmed unread, even once the group has caught up.
	drift int64
}

func (p *progress) advance(now snapshot) (lag.Reading, error) {
	before := p.last
	if p.last = &now; before == nil {
		before = &now
	}
	if !now.lag.Known || now.lag.Value < p.drift || now.deleted != before.deleted {
		p.drift = 0 // Redis has counted afresh
	}
	var unread int64
	switch {
	case !now.delivered.before(now.last):
		p.drift = now.lag.Value
	case now.length == 0 || now.delivered.before(now.first):
		unread = now.length
	case now.lag.Known:
		unread = min(now.lag.Value-p.drift, now.length)
	default:
		return lag.Reading{}, errNoLag
	}
	return lag.Single(float64(now.added), float64(now.added-unread-now.pending), p.doubt(*before, now, unread)), nil
}

// doubt looks out for trimming, which keeps the wait of a consumer that has
// fallen behind as short as the stream. Redis does not say what it dropped, so a
// consumer that is near the edge counts too.
func (p *progress) doubt(before, now snapshot, unread int64) error {
	trimmed := now.removed() > before.removed() && now.deleted == before.deleted
	overtaken := now.lag.Value-p.drift > now.length
	nearEdge := unread > nodeEntries/2 && unread > now.length/2
	switch {
	case now.delivered.before(before.delivered):
		return errMoved
	case trimmed && (overtaken || nearEdge):
		return errTrimmed
	default:
		return nil
	}
}
