package lender

import (
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// sustained is how long use must last to be a trough or a peak.
const sustained = 2 * time.Second

// tally sums up an instance's ticks for the record.
type tally struct {
	age        time.Duration
	use, limit record.Usage // over a few seconds
	interval
}

type interval struct {
	elapsed, lent, stalled time.Duration
	trough, peak           record.Maybe[record.Usage]
}

// see takes in a tick that began with the limit in before.
func (t *tally) see(before, now providers.Account) {
	elapsed := now.At.Sub(before.At)
	t.age += elapsed
	length := min(t.age-elapsed/2, sustained) // about a plain mean at first
	t.use = smooth(t.use, usage(now.Used-before.Used, elapsed), elapsed, length)
	t.limit = smooth(t.limit, record.Usage(before.Limit), elapsed, length)

	t.elapsed += elapsed
	t.lent += cpuTime(before.Limit-before.Base, elapsed)
	t.stalled += now.Stalled - before.Stalled
	if t.age >= sustained/2 {
		t.trough, t.peak = record.Some(min(t.trough.Or(t.use), t.use)), record.Some(max(t.peak.Value, t.use))
	}
}

// lending is unknown for an instance that has only just been opened.
func (t *tally) lending(headroom record.Headroom) record.Maybe[record.Lending] {
	if !t.trough.Known {
		return record.Maybe[record.Lending]{}
	}
	return record.Some(record.Lending{
		Headroom: headroom, Lent: usage(t.lent, t.elapsed), Stalled: min(lang.Share(t.stalled)/lang.Share(t.elapsed), 1),
		Trough: t.trough.Value, Peak: t.peak.Value,
	})
}
