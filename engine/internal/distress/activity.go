// Package distress tells from a worker's readings that it is starved, or keeps
// restarting. It needs no metrics and no state, and does no I/O.
package distress

import (
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// Readings are of any number of workers, at about one time.
type Readings = map[lang.WorkerID]providers.Reading

// Continues reports whether two readings are of one run of one instance.
func Continues(before, after providers.InstanceReading) bool {
	if before.ID != after.ID || !before.Started.Equal(after.Started) {
		return false
	}
	from, to := before.Counters.Value, after.Counters.Value
	return !before.Counters.Known || !after.Counters.Known ||
		to.Used >= from.Used && to.Periods >= from.Periods && to.ThrottledPeriods >= from.ThrottledPeriods
}

// Activity is what one instance did between two readings.
type Activity struct {
	Limit     record.Limit
	Usage     record.Maybe[record.Usage]
	Throttled record.Maybe[lang.Share]
}

// Between takes two readings of one run of one instance.
func Between(before, after providers.InstanceReading) Activity {
	result := Activity{Limit: after.Limit}
	from, to := before.Counters.Value, after.Counters.Value
	elapsed := to.At.Sub(from.At)
	if !before.Counters.Known || !after.Counters.Known || elapsed <= 0 {
		return result
	}
	result.Usage = record.Some(record.Usage(1000 * float64(to.Used-from.Used) / float64(elapsed)))
	if !to.NoThrottling {
		// No period is counted while an instance idles or has no limit.
		periods := max(to.Periods-from.Periods, 1)
		result.Throttled = record.Some(min(lang.Share(to.ThrottledPeriods-from.ThrottledPeriods)/lang.Share(periods), 1))
	}
	return result
}
