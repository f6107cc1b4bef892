package state

import (
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const lendingColumns = "lent_m, stalled, trough_m, peak_m, headroom"

// lendingRow is a [record.Lending] as columns, of the state or of a CSV.
type lendingRow struct {
	lent, trough, peak record.Maybe[record.Usage]
	stalled            record.Maybe[lang.Share]
	headroom           record.Maybe[record.Headroom]
}

func lendingRowOf(lending record.Maybe[record.Lending]) lendingRow {
	if !lending.Known {
		return lendingRow{}
	}
	l := lending.Value
	return lendingRow{
		lent: record.Some(l.Lent), stalled: record.Some(l.Stalled),
		trough: record.Some(l.Trough), peak: record.Some(l.Peak), headroom: record.Some(l.Headroom),
	}
}

func (r *lendingRow) lending() record.Maybe[record.Lending] {
	return record.Maybe[record.Lending]{
		Value: record.Lending{Lent: r.lent.Value, Stalled: r.stalled.Value, Trough: r.trough.Value, Peak: r.peak.Value, Headroom: r.headroom.Value},
		Known: *r != lendingRow{},
	}
}

// values are written to [lendingColumns], and fields read from them.
func (r *lendingRow) values() args {
	return args{realOrNull(r.lent), realOrNull(r.stalled), realOrNull(r.trough), realOrNull(r.peak), realOrNull(r.headroom)}
}

func (r *lendingRow) fields() args {
	return args{realColumn(&r.lent), realColumn(&r.stalled), realColumn(&r.trough), realColumn(&r.peak), realColumn(&r.headroom)}
}
