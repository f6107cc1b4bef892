package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// oneWorker is the setting of most tests: worker "a" of topology "t", under a
// p99 of 200 ms. Its verb takes the worker's attributes.
const oneWorker = `
node "n" {
  cpu      = "4"
  reserved = "200m"
}
topology "t" {
  slo {
    latency    = "200ms"
    percentile = 99
  }
  worker "a" {
    %s
  }
}
`

// scene is a configuration and what has been observed of it, a minute at a time.
type scene struct {
	testing.TB
	config   *lang.Config
	snapshot record.Snapshot
	recorded map[string][]record.Observation // by topology
	replicas []int                           // by worker; one each if nil
}

func load(t testing.TB, hcl string) *lang.Config {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), []byte(hcl), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := lang.LoadDir(dir, lang.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func newScene(t testing.TB, hcl string, args ...any) *scene {
	t.Helper()
	return &scene{TB: t, config: load(t, fmt.Sprintf(hcl, args...)), snapshot: record.Snapshot{
		Now:       time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		Histories: map[string]record.History{},
	}}
}

func traffic(rate lang.Rate, latency record.Milliseconds) record.Traffic {
	return record.Traffic{Rate: record.Some(rate), Latency: record.Some(latency)}
}

func sample(limit record.Limit, usage record.Usage, throttled lang.Share) record.WorkerSample {
	return record.WorkerSample{Limit: record.Some(limit), Usage: record.Some(usage), Throttled: record.Some(throttled)}
}

// observe adds equal minutes to the first topology, with a sample for each worker in order.
func (s *scene) observe(minutes int, traffic record.Traffic, samples ...record.WorkerSample) {
	for range minutes {
		s.snapshot.Now = s.snapshot.Now.Add(time.Minute)
		s.record(s.config.Topologies[0], traffic, samples...)
	}
}

// record adds the minute that ends now.
func (s *scene) record(topology lang.Topology, traffic record.Traffic, samples ...record.WorkerSample) {
	o := record.Observation{Topology: topology.Name, End: s.snapshot.Now, Window: time.Minute, Traffic: traffic, Workers: slices.Clone(samples)}
	for i := range o.Workers {
		o.Workers[i].Worker = topology.Workers[i].ID.Worker
	}
	if s.recorded == nil {
		s.recorded = map[string][]record.Observation{}
	}
	s.recorded[topology.Name] = append(s.recorded[topology.Name], o)
	all := s.recorded[topology.Name]
	history := s.snapshot.Histories[topology.Name]
	history.Recent = all[max(len(all)-plan.Memory(s.config.Quotas, 0).Intervals, 0):]
	s.snapshot.Histories[topology.Name] = history
}

// packHours does for the intervals that are no longer recent what the state does.
func (s *scene) packHours() {
	for name, all := range s.recorded {
		history := s.snapshot.Histories[name]
		for history.Hours = nil; len(all) > 0 && len(history.Recent) < len(s.recorded[name]); {
			start := all[0].End.Truncate(time.Hour)
			n, _ := slices.BinarySearchFunc(all, start.Add(time.Hour), func(o record.Observation, t time.Time) int { return o.End.Compare(t) })
			hour, err := record.NewHour(start, record.Pack(all[:n]))
			if err != nil {
				s.Fatal(err)
			}
			history.Hours, all = append(history.Hours, hour), all[n:]
		}
		s.snapshot.Histories[name] = history
	}
}

// next plans as watch does, weekly as plan does by default, and fixed with a
// horizon that accepts the record.
func (s *scene) next() outcome   { return s.plan(plan.Options{}) }
func (s *scene) weekly() outcome { return s.plan(plan.Options{Horizon: s.config.Quotas.Horizon}) }
func (s *scene) fixed() outcome  { return s.plan(plan.Options{Horizon: s.length()}) }

func (s *scene) length() time.Duration {
	return time.Duration(max(len(s.recorded[s.config.Topologies[0].Name]), 1)) * time.Minute
}

func (s *scene) plan(options plan.Options) outcome {
	s.Helper()
	s.packHours()
	p, err := plan.Make(s.config, s.snapshot, options)
	if err != nil {
		s.Fatal(err)
	}
	return outcome{s.TB, p}
}

// outcome is a plan under test.
type outcome struct {
	t testing.TB
	plan.Plan
}

func (o outcome) limit(worker int) record.Limit { return o.Changes[worker].Change.After.CPU }

func (o outcome) gives(worker int, least, most record.Limit) outcome {
	o.t.Helper()
	if limit := o.limit(worker); limit < least || limit > most {
		o.t.Errorf("%s gets %s, want %s to %s: %v", o.Changes[worker].Address, limit, least, most, o.Changes[worker].Reason)
	}
	return o
}

func (o outcome) because(worker int, code plan.Cause, words string) outcome {
	o.t.Helper()
	if reason := o.Changes[worker].Reason; reason.Code != code || !strings.Contains(reason.Message, words) {
		o.t.Errorf("the reason is %v, want %s and %q", reason, code, words)
	}
	return o
}

func (o outcome) warns(words string) {
	o.t.Helper()
	if !strings.Contains(strings.Join(o.Warnings, "\n"), words) {
		o.t.Errorf("no warning says %q: %q", words, o.Warnings)
	}
}
