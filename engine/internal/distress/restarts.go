package distress

import (
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
)

// LoopingRestarts is how many restarts of one replica make a crash loop.
const LoopingRestarts = 3

// Restarts finds workers that keep restarting. One that is cut too far may fail
// its start or its probes, and so never run long enough to be seen to starve.
type Restarts map[replica]runs

type replica struct {
	worker lang.WorkerID
	name   string
}

type runs struct {
	current  providers.InstanceReading
	seen     time.Time
	restarts []time.Time
}

// See returns the workers that have just restarted once too often within a span.
func (r Restarts) See(readings Readings, now time.Time, span time.Duration) (looping []lang.WorkerID) {
	past := func(t time.Time) bool { return now.Sub(t).Abs() > span }
	for id, reading := range readings {
		for _, instance := range reading.Instances {
			key := replica{id, instance.Name}
			run, known := r[key]
			if known && overtaken(instance, run.current) {
				continue
			}
			if known && !Continues(run.current, instance) {
				run.restarts = append(slices.DeleteFunc(run.restarts, past), now)
				if len(run.restarts) >= LoopingRestarts && !slices.Contains(looping, id) {
					looping = append(looping, id)
				}
			}
			run.current, run.seen = instance, now
			r[key] = run
		}
	}
	for key, run := range r {
		if past(run.seen) {
			delete(r, key)
		}
	}
	return looping
}

// overtaken reports whether a reading is older than one that came in before it.
func overtaken(reading, by providers.InstanceReading) bool {
	return reading.Started.Before(by.Started) || reading.Counters.Known && reading.Counters.Value.At.Before(by.Counters.Value.At)
}

// Forget starts a worker's count afresh.
func (r Restarts) Forget(id lang.WorkerID) {
	maps.DeleteFunc(r, func(key replica, _ runs) bool { return key.worker == id })
}
