package prometheus

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// These make a figure unknown, but are no problem to report.
var (
	errUnread      = errors.New("an endpoint could not be read") // its scrape says why
	errFirstScrape = errors.New("nothing has been counted yet")
)

// role is the attribute of the metrics block that a selector fills.
type role string

const (
	latencyRole  role = "latency"
	eventsRole   role = "events"
	backlogRole  role = "backlog"
	failuresRole role = "failures"
	producedRole role = "produced"
	consumedRole role = "consumed"
)

// signal is one selector, followed across all the endpoints.
type signal struct {
	role     role
	selector lang.Selector
	ledgers  []ledger // of each endpoint
}

// newSignal returns nil for a selector that is not set.
func newSignal(role role, selector lang.Selector, endpoints int) *signal {
	if selector.IsZero() {
		return nil
	}
	s := &signal{role: role, selector: selector, ledgers: make([]ledger, endpoints)}
	for i := range s.ledgers {
		s.ledgers[i].vanished = map[string]time.Time{}
	}
	return s
}

func (s *signal) sampleNames() []string {
	if s == nil {
		return nil
	}
	if s.role != latencyRole {
		return []string{s.selector.Name}
	}
	var names []string
	for _, suffix := range familySuffixes {
		names = append(names, familyOf(s.selector)+suffix)
	}
	return names
}

func (s *signal) pick(p *page) ([]series, error) {
	switch s.role {
	case latencyRole:
		return p.distributions(s.selector)
	case backlogRole:
		return p.levels(s.selector), nil
	default:
		return p.counters(s.selector)
	}
}

func (s *signal) problem(err error) error {
	return fmt.Errorf("%s = %s: %w", s.role, s.selector, err)
}

// reading is a signal over one interval.
type reading struct {
	signal   *signal
	series   []series
	err      error // why series is not the whole picture
	gains    []gain
	gainsErr error // why gains is not, though series may be
}

func (s *signal) read(scrapes []scrape, first bool) reading {
	r := reading{signal: s}
	for i, scrape := range scrapes {
		r.take(scrape, &s.ledgers[i])
	}
	if r.err == nil && len(r.series) == 0 {
		r.err = s.absence(scrapes)
	}
	if first {
		r.gainsErr = errFirstScrape
	}
	return r
}

// take adds one endpoint's share. One that is down spoils the reading, unless
// it is known to have no part in this signal.
func (r *reading) take(scrape scrape, ledger *ledger) {
	if scrape.err != nil {
		ledger.missed = true
		if ledger.last == nil || ledger.offered {
			r.err = cmp.Or(r.err, errUnread)
		}
		return
	}
	found, err := r.signal.pick(scrape.page)
	if err != nil {
		ledger.missed = true
		r.err = fmt.Errorf("at %s, %w", scrape.source, err)
		return
	}
	gains, err := ledger.advance(scrape.page, found)
	if err != nil && r.gainsErr == nil {
		r.gainsErr = fmt.Errorf("at %s, %w, so this interval is not counted", scrape.source, err)
	}
	r.series, r.gains = append(r.series, found...), append(r.gains, gains...)
}

// rate is the events counted each second, over all series.
func (r reading) rate() (record.Maybe[lang.Rate], error) {
	err := r.err
	if err == nil && len(r.gains) < len(r.series) {
		err = errors.New("it does not count events, so the load is unknown; set events to a counter")
	}
	if err = cmp.Or(err, r.gainsErr); err != nil {
		return record.Maybe[lang.Rate]{}, r.signal.problem(err)
	}
	var rate float64
	for _, gain := range r.gains {
		rate += gain.counts.Count() / gain.elapsed.Seconds()
	}
	return record.Some(lang.Rate(rate)), nil
}
