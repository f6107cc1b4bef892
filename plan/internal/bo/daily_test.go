package bo

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

func TestForeseesAStepThatCameOnTheHourYesterday(t *testing.T) {
	eight := time.Date(2026, 1, 2, 8, 0, 0, 0, time.UTC)
	hours := func(before, beforeHigh, after lang.Rate) []record.Hour {
		return []record.Hour{
			{Start: eight.Add(-25 * time.Hour), MedianRate: before, HighRate: beforeHigh},
			{Start: eight.Add(-24 * time.Hour), MedianRate: after, HighRate: after},
		}
	}
	for name, c := range map[string]struct {
		now   time.Time
		hours []record.Hour
		want  float64
	}{
		"on the hour":    {eight, hours(100, 102, 200), 2},
		"long before it": {eight.Add(-20 * time.Minute), hours(100, 102, 200), 1},
		"a ramp":         {eight, hours(100, 135, 200), 1},
		"the first day":  {eight, nil, 1},
	} {
		newest := history.Interval{End: c.now, Window: time.Minute, Traffic: record.Traffic{Rate: record.Some[lang.Rate](100)}}
		if got := dailyStep(history.Record{Recent: []history.Interval{newest}, Hours: c.hours, Tuning: new(tuning.Default())}); got != c.want {
			t.Errorf("%s: the load is to be multiplied by %v, want %v", name, got, c.want)
		}
	}
}
