package bo

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/plan/internal/tuning"
	"github.com/vrebalance/vrb/state/record"
)

// rig is a topology under a p95 of 200 ms, and what has been observed of it.
type rig struct {
	*testing.T
	topology lang.Topology
	bounds   []Bounds
	past     record.History
}

func newRig(t *testing.T, workers int) *rig {
	r := &rig{T: t, topology: lang.Topology{Name: "t", SLO: lang.SLO{Latency: 200 * time.Millisecond, Percentile: 95, Budget: 0.01}}}
	for w := range workers {
		r.topology.Workers = append(r.topology.Workers, lang.Worker{ID: lang.WorkerID{Topology: "t", Worker: fmt.Sprint(w)}})
		r.bounds = append(r.bounds, Bounds{Min: 10, Max: 8000, Unlimited: 8000})
	}
	return r
}

// traffic is 1,000 events a second.
func traffic(latency record.Milliseconds) record.Traffic {
	return record.Traffic{Rate: record.Some[lang.Rate](1000), Latency: record.Some(latency)}
}

func sample(limit lang.Millicores, usage record.Usage, throttled lang.Share) record.WorkerSample {
	return record.WorkerSample{Limit: record.Some(record.Limit(limit)), Usage: record.Some(usage), Throttled: record.Some(throttled)}
}

// observe adds equal minutes.
func (r *rig) observe(minutes int, traffic record.Traffic, samples ...record.WorkerSample) {
	for range minutes {
		end := time.Date(2026, 1, 1, 0, len(r.past.Recent), 0, 0, time.UTC)
		o := record.Observation{End: end, Window: time.Minute, Traffic: traffic, Workers: slices.Clone(samples)}
		for w := range o.Workers {
			o.Workers[w].Worker = r.topology.Workers[w].ID.Worker
		}
		r.past.Recent = append(r.past.Recent, o)
	}
}

func (r *rig) learn() (*Model, bool) {
	return Learn(history.Read(r.topology, r.past, new(tuning.Default())), r.bounds, 5)
}

func (r *rig) next() *Problem {
	r.Helper()
	model, ok := r.learn()
	if !ok {
		r.Fatal("nothing was learnt")
	}
	return model.Next()
}
