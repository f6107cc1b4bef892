package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// History is stale if it ends longer ago than both of these.
const (
	staleAfter          = 5 * time.Minute
	staleAfterIntervals = 3
)

// checkCoverage refuses a history that a plan should not rest on.
func checkCoverage(metrics lang.Metrics, observations []record.Observation) error {
	usable := slices.DeleteFunc(slices.Clone(observations), func(o record.Observation) bool { return !o.IsWhole(&metrics) })
	if !slices.ContainsFunc(usable, func(o record.Observation) bool { return o.Latency.Known }) {
		return errors.New("no interval has both a latency and a load")
	}
	last := observations[len(observations)-1]
	if age := last.End.Sub(usable[len(usable)-1].End); age > max(staleAfter, staleAfterIntervals*last.Window) {
		return fmt.Errorf("its history is stale: the newest latency and load are %s old; check that Prometheus still scrapes it", roughly(age))
	}
	if 2*len(usable) >= len(observations) {
		return nil
	}
	gaps := fmt.Sprintf("its history is mostly gaps: only %d of %d intervals have a latency and a load", len(usable), len(observations))
	if length := last.End.Sub(usable[0].Start()); 2*time.Duration(len(usable))*last.Window >= length {
		return fmt.Errorf("%s; they begin %s ago, so try -since %[2]s", gaps, roughly(length))
	}
	return errors.New(gaps)
}

// roughly writes a duration as flags take it, cut down to its larger units.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= 2*time.Minute || d == time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	default:
		return fmt.Sprintf("%gs", d.Seconds())
	}
}
