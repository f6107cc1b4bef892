package prometheus

import (
	"strconv"
	"testing"
	"time"
)

func TestALedgerThatForgetsTakesNoNewSeriesForABurst(t *testing.T) {
	l := ledger{entries: map[string]entry{}, vanished: map[string]time.Time{}}
	start := time.Unix(1e9, 0)
	for i := range maxSamples + 1 {
		l.vanished[strconv.Itoa(i)] = start
	}
	var found []series
	appear := func(name string, after time.Duration) error {
		found = append(found, series{name: name, totals: totals{counts: countOf(1000)}})
		_, err := l.advance(&page{at: start.Add(after)}, found)
		return err
	}
	wantError(t, appear("first", 0), "before this one failed")
	if len(l.vanished) > maxSamples {
		t.Errorf("it remembers %d series", len(l.vanished))
	}
	wantError(t, appear("7", time.Hour), "7 has just appeared")
	wantError(t, appear("new", remembered+time.Hour))
}
