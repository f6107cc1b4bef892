package bo

import (
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// dailyStep is the factor by which the rate is about to step up, going by the
// days before, or else 1. A trend follows the smooth part of a day by itself;
// what it cannot foresee is the shift or the job that starts on the hour.
func dailyStep(r history.Record) float64 {
	newest := r.Newest()
	hour := newest.End.Add(newest.Window * 3 / 2).Truncate(time.Hour)
	if newest.End.Sub(hour) > newest.Window {
		return 1
	}
	level := math.Inf(1)
	for day := 1; day <= r.Tuning.Load.Days; day++ {
		then := hour.AddDate(0, 0, -day)
		before, hasBefore := hourAt(r.Hours, then.Add(-time.Hour))
		after, hasAfter := hourAt(r.Hours, then)
		if !hasBefore || !hasAfter {
			continue
		}
		// On a ramp, the end of one hour is most of the way to the middle of the next.
		if before.MedianRate <= 0 || float64(after.MedianRate/before.HighRate) < r.Tuning.Load.SmallestStep*float64(before.HighRate/before.MedianRate) {
			return 1
		}
		level = min(level, float64(after.MedianRate))
	}
	if math.IsInf(level, 1) || newest.Rate.Value <= 0 {
		return 1
	}
	return max(level/float64(newest.Rate.Value), 1)
}

func hourAt(hours []record.Hour, start time.Time) (record.Hour, bool) {
	i, found := slices.BinarySearchFunc(hours, start, func(h record.Hour, t time.Time) int { return h.Start.Compare(t) })
	if !found {
		return record.Hour{}, false
	}
	return hours[i], true
}
