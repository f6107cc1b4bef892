package prometheus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// remembered is how long a series that vanished is known if it returns.
const remembered = 24 * time.Hour

// ledger follows the totals of one signal at one endpoint from scrape to scrape.
type ledger struct {
	last     *moment // nil until the endpoint has been read
	missed   bool    // the latest scrape failed
	offered  bool    // the last page had the signal
	entries  map[string]entry
	vanished map[string]time.Time
	forgotAt time.Time // when too many had vanished, after which any new series may be an old one
}

type entry struct {
	totals
	idle bool // it did not move in its last interval
}

// gain is what one series counted in one interval.
type gain struct {
	totals
	elapsed time.Duration
}

// advance records a page's series and returns their gains. It fails wherever
// the gains might not be the whole of what happened.
func (l *ledger) advance(p *page, found []series) ([]gain, error) {
	var elapsed time.Duration
	if l.last != nil {
		elapsed = p.at.Sub(l.last.at)
	}
	var gains []gain
	var doubt error
	entries := make(map[string]entry, len(found))
	for _, s := range found {
		if len(s.counts) == 0 {
			continue
		}
		gained, err := l.gainOf(s, p.at)
		doubt = cmp.Or(doubt, err)
		gains = append(gains, gain{gained, elapsed})
		entries[s.name] = entry{s.totals, err == nil && gained.counts.Count() == 0}
	}
	if len(entries) > 0 || len(l.entries) > 0 {
		doubt = cmp.Or(l.continuity(p), doubt, l.retire(entries, p.at))
	}
	l.last, l.missed, l.offered, l.entries = p.moment(), false, len(found) > 0, entries
	return gains, doubt
}

func (l *ledger) continuity(p *page) error {
	switch {
	case l.last == nil || l.missed:
		return errors.New("the scrape before this one failed")
	case p.moment().restartedSince(l.last):
		return errors.New("the process restarted")
	case !p.at.After(l.last.at):
		return errors.New("no time has passed since the last scrape")
	default:
		return nil
	}
}

// gainOf counts a new series from 0, since clients make one at its first
// event. That would be a false burst if the series only came into view.
func (l *ledger) gainOf(s series, now time.Time) (totals, error) {
	before, known := l.entries[s.name]
	if !known {
		if _, returned := l.vanished[s.name]; returned || now.Sub(l.forgotAt) <= remembered || len(l.entries) == 0 {
			return totals{}, fmt.Errorf("%s has just appeared", s.name)
		}
		return s.totals, nil
	}
	counts, ok := s.counts.Since(before.counts)
	if !ok {
		return totals{}, fmt.Errorf("%s was reset", s.name)
	}
	sum := record.Maybe[float64]{Value: s.sum.Value - before.sum.Value, Known: s.sum.Known && before.sum.Known}
	return totals{counts, sum}, nil
}

// retire notes the series that are gone. An idle one has merely expired, but a
// busy one took its last events with it.
func (l *ledger) retire(present map[string]entry, now time.Time) (err error) {
	maps.DeleteFunc(l.vanished, func(_ string, at time.Time) bool { return now.Sub(at) > remembered })
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		if _, stays := present[name]; stays {
			continue
		}
		l.vanished[name] = now
		if err == nil && !l.entries[name].idle {
			err = fmt.Errorf("%s has vanished", name)
		}
	}
	if len(l.vanished) > maxSamples {
		l.vanished, l.forgotAt = map[string]time.Time{}, now
	}
	return err
}
