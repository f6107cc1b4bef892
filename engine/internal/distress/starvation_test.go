package distress

import (
	"errors"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

var worker = lang.WorkerID{Topology: "t", Worker: "w"}

// throttledFor reads instances that have been throttled in every period for some seconds.
func throttledFor(seconds uint64, ids ...string) Readings {
	var reading providers.Reading
	for _, id := range ids {
		reading.Instances = append(reading.Instances, providers.InstanceReading{
			Instance: record.Instance{ID: id, Limit: 100},
			Counters: record.Maybe[providers.Counters]{Known: true, Value: providers.Counters{
				At: time.Time{}.Add(time.Duration(seconds) * time.Second), Periods: 10 * seconds, ThrottledPeriods: 10 * seconds,
			}},
		})
	}
	return Readings{worker: reading}
}

func TestTheThirdSecondOfStarvationSetsOffTheAlarm(t *testing.T) {
	for name, c := range map[string]struct {
		begun Readings // an interval, after the second second
		third Readings
	}{
		"undisturbed":                  {nil, throttledFor(3, "a", "b")},
		"a replica goes":               {nil, throttledFor(3, "b")},
		"a replica is replaced":        {nil, throttledFor(3, "c", "b")},
		"a pass read it long ago":      {throttledFor(0, "a", "b"), throttledFor(3, "a", "b")},
		"a pass read its earlier self": {throttledFor(0, "z"), throttledFor(3, "a", "b")},
		"a pass could not read it":     {Readings{worker: {Err: errors.New("down")}}, throttledFor(3, "a", "b")},
	} {
		t.Run(name, func(t *testing.T) {
			var d Starvation
			d.BeginAt(throttledFor(0, "a", "b"))
			if early := append(d.See(throttledFor(1, "a", "b")), d.See(throttledFor(2, "a", "b"))...); len(early) > 0 {
				t.Fatalf("got %v within two seconds", early)
			}
			if c.begun != nil {
				d.BeginAt(c.begun)
			}
			if alarms := d.See(c.third); len(alarms) != 1 {
				t.Errorf("got %v, want one alarm", alarms)
			}
		})
	}
}
