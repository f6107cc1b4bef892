package redis

import (
	"cmp"
	"errors"
	"testing"

	"github.com/vrebalance/vrb/state/record"
)

func TestProgress(t *testing.T) {
	// The stream holds the entries numbered from first to last.
	at := func(first, delivered, last, lag int64) snapshot {
		return snapshot{
			added: last, length: last - first + 1, lag: record.Maybe[int64]{Value: max(lag, 0), Known: lag >= 0}, pending: 1,
			first: entryID{uint64(first)}, delivered: entryID{uint64(delivered)}, last: entryID{uint64(last)},
		}
	}
	deleted := at(11, 10, 200, 190)
	deleted.deleted = entryID{10}
	for name, c := range map[string]struct {
		before, now snapshot
		waiting     float64
		doubt       error
	}{
		"behind":                  {at(1, 5, 10, 5), at(1, 12, 20, 8), 9, nil},
		"trimmed once read":       {at(1, 995, 1000, 5), at(101, 1090, 1100, 10), 11, nil},
		"deleted once read":       {at(1, 5, 100, 95), deleted, 191, nil},
		"trimmed unread":          {at(1, 5, 10, 5), at(11, 5, 20, 15), 11, errTrimmed},
		"near the edge":           {at(1, 150, 1000, 850), at(101, 160, 1100, 940), 941, errTrimmed},
		"a lag that stays high":   {at(11, 20, 20, 5), at(11, 22, 30, 13), 9, nil},
		"set back":                {at(1, 10, 10, 0), at(1, 0, 10, -1), 11, errMoved},
		"set to an unknown place": {at(1, 5, 10, 5), at(1, 8, 10, -1), 0, errNoLag},
	} {
		var p progress
		_, _ = p.advance(c.before)
		got, err := p.advance(c.now)
		if got.Produced[""].Count-got.Consumed[""].Count != c.waiting || !errors.Is(cmp.Or(err, got.Doubt), c.doubt) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAServerWithNoCountIsTooOld(t *testing.T) {
	if _, err := parseSnapshot([]any{[]any{[]byte("length"), int64(3)}, []any{}}, "etl"); !errors.Is(err, errTooOld) {
		t.Errorf("got %v", err)
	}
}
