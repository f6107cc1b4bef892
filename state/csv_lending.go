package state

import (
	"errors"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/table"
	"github.com/vrebalance/vrb/state/record"
)

// lending takes all of the lender's cells or none: a 0 in the place of an empty
// one would pass for a measurement.
func (c *cells) lending() record.Maybe[record.Lending] {
	row := lendingRow{
		lent: measure[record.Usage](c, colLent), stalled: measure[lang.Share](c, colStalled),
		trough: measure[record.Usage](c, colTrough), peak: measure[record.Usage](c, colPeak),
		headroom: measure[record.Headroom](c, colHeadroom),
	}
	if row == (lendingRow{}) {
		return record.Maybe[record.Lending]{}
	}
	if i := slices.Index(row.values(), nil); i >= 0 {
		if col := colLent + column(i); table.IsMissing(c.text(col)) { // and not a rejected sample
			c.fail(col, errors.New("it has no value; fill in all of lent_m, stalled_ratio, trough_m, peak_m and headroom, or none"))
		}
		return record.Maybe[record.Lending]{}
	}
	if row.peak.Value < row.trough.Value {
		c.refuse(colPeak, "is below trough_m, the lowest use")
	}
	return row.lending()
}

func formatLending(row *[columnCount]string, lending record.Maybe[record.Lending]) {
	l := lendingRowOf(lending)
	row[colLent] = formatKnown(l.lent, formatReal)
	row[colStalled] = formatKnown(l.stalled, formatReal)
	row[colTrough] = formatKnown(l.trough, formatReal)
	row[colPeak] = formatKnown(l.peak, formatReal)
	row[colHeadroom] = formatKnown(l.headroom, formatReal)
}
