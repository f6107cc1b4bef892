package state

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const day = 24 * time.Hour

var (
	ctx   = context.Background()
	epoch = time.Date(2025, time.December, 25, 10, 0, 0, 0, time.UTC)
	parse = lang.WorkerID{Topology: "etl", Worker: "parse"}
	slo   = lang.SLO{Latency: 200 * time.Millisecond, Percentile: 95, Budget: 0.01}
)

func minute(n int) time.Time { return epoch.Add(time.Duration(n) * time.Minute) }

// must is for a call whose failure leaves nothing to test.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func wantError(t failer, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func closing(t testing.TB, s *Store) *Store {
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func inMemory(t testing.TB) *Store { return closing(t, must(OpenMemory(ctx))) }

func onDisk(t testing.TB) (*Store, string) {
	path := filepath.Join(t.TempDir(), "vrb.db")
	return closing(t, must(Open(ctx, path))), path
}

// runSQL alters a file as another program would.
func runSQL(path, statements string) {
	db := must(sql.Open("sqlite", path))
	must(db.Exec(statements))
	check(db.Close())
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func configOf(topology string, workers ...string) *lang.Config {
	t := lang.Topology{Name: topology, SLO: slo}
	for _, name := range workers {
		t.Workers = append(t.Workers, lang.Worker{ID: lang.WorkerID{Topology: topology, Worker: name}})
	}
	return &lang.Config{Topologies: []lang.Topology{t}, Quotas: lang.DefaultQuotas()}
}

func observed(topology string, end time.Time, rate lang.Rate, workers ...string) record.Observation {
	o := record.Observation{Topology: topology, End: end, Window: time.Minute, Traffic: record.Traffic{
		Rate: record.Some(rate), Latency: record.Some[record.Milliseconds](41.2), Percentile: record.Some(slo.Percentile),
	}}
	for _, name := range workers {
		o.Workers = append(o.Workers, record.WorkerSample{
			Worker: name, Node: "gateway", Limit: record.Some[record.Limit](1000), Usage: record.Some(record.Usage(rate) / 4.1),
			Throttled: record.Some[lang.Share](0.013), Replicas: record.Some(1),
		})
	}
	return o
}

// minutes returns the observations that end at each minute from first to last.
func minutes(topology string, first, last int, workers ...string) (observations []record.Observation) {
	for n := first; n <= last; n++ {
		observations = append(observations, observed(topology, minute(n), 1000.5+lang.Rate(n*37%101), workers...))
	}
	return observations
}

func all(s *Store) []record.Observation {
	return must(s.Observations(ctx, "etl", Span{}))
}

var aWeek = record.Depth{Intervals: record.RecentIntervals, Hours: 7 * 24}

func historyOf(s *Store, topology string) record.History {
	return must(s.Histories(ctx, aWeek, topology))[topology]
}
