package state

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const fixture = "testdata/format-1.db"

// What the fixture holds. Every field is set somewhere.
var (
	docker    = lang.Runtime{Kind: lang.Docker, Host: "tcp://gw:2376", TLS: lang.TLS{CAFile: "/etc/vrb/ca.pem"}}
	service   = lang.Target{Kind: lang.Service, Name: "etl/parse"}
	replica1  = record.Instance{ID: "a1", Name: "etl-parse-1", Started: epoch.Add(-123456789), Limit: 1000, Style: "nano_cpus", Request: record.Some[lang.Millicores](250)}
	replica2  = record.Instance{ID: "b2", Name: "etl-parse-2", Started: epoch, Limit: record.NoLimit, Style: "quota"}
	adoption  = record.Adoption{Worker: parse, Node: "gw", Runtime: docker, Target: service, Since: minute(1), Limit: 480, Instances: []record.Instance{replica1, replica2}}
	paused    = record.Pauses{{Since: minute(3), Until: minute(63)}, {Target: lang.Address(parse), Since: minute(4), Reason: "rollback of apply 1"}}
	intervals = []record.Observation{
		observed("etl", minute(1), 1667, "parse", "publish"),
		{Topology: "etl", End: minute(2).Add(250 * time.Millisecond), Window: 60250 * time.Millisecond, Traffic: record.Traffic{
			Latency: record.Some[record.Milliseconds](100), Percentile: record.Some(lang.Mean), AtLeast: true, LatencyWindow: 5 * time.Minute,
			Backlog: record.Some(600000.0), Failures: record.Some[lang.Rate](0),
		}, Workers: []record.WorkerSample{
			{Worker: "parse", Limit: record.Some(record.NoLimit), Replicas: record.Some(2), WarmingUp: true, GuardRaises: 3},
			{Worker: "publish"},
		}},
		{Topology: "etl", End: minute(3), Window: time.Minute, Traffic: record.Traffic{Rate: record.Some[lang.Rate](0)}},
	}
	looseEnd = record.LooseEnd{Worker: parse, Step: record.Step{
		Kind: "retire", Node: "gw", Runtime: docker, Target: service, Instance: replica1, Limit: 480, Detail: `{"id":"m1"}`, Started: minute(4),
	}}
	outages  = []record.Outage{{Node: "gw", Since: minute(2), Seen: minute(4)}}
	proposed = []record.ProposedMove{{Worker: parse, From: "gw", To: "cloud", ReasonCode: "better_qos", Reason: "saves 20 ms"}}
	finished = record.Apply{
		ID: 1, Origin: record.ByApply, PlanID: "plan-1", Started: minute(1), Result: done(2),
		Changes: []record.Change{{
			ID: 1, Worker: parse, Kind: record.Adopt, Target: service, ReasonCode: "spare_cpu", Reason: "uses 410m", Result: done(2),
			From: record.Placement{Node: "gw", Runtime: docker, Limit: 1000}, To: record.Placement{Node: "gw", Runtime: docker, Limit: 480},
			Steps: []record.Step{
				{ID: 1, Kind: record.SetLimit, Node: "gw", Runtime: docker, Target: service, Instance: replica1, Limit: 480, Started: minute(1), Result: done(1)},
				{ID: 2, Kind: record.SetLimit, Node: "gw", Runtime: docker, Target: service, Instance: replica2, Limit: 480, Started: minute(1), Result: done(2)},
			},
		}},
	}
	unfinishedMove = record.Apply{
		ID: 2, Origin: record.ByRollback, Undoes: 1, Started: minute(3),
		Changes: []record.Change{{
			ID: 2, Worker: parse, Kind: "move", Target: service,
			From: record.Placement{Node: "gw", Runtime: docker, Limit: 480}, To: record.Placement{Node: "cloud", Runtime: lang.Runtime{Kind: lang.Docker}},
			Steps: []record.Step{
				{ID: 3, Kind: "create", Node: "cloud", Detail: `{"image":"etl"}`, Started: minute(3), Result: record.Result{Outcome: record.Failed, Ended: minute(4), Error: "no space"}},
				{ID: 4, Kind: "remove", Node: "cloud", Started: minute(4)},
			},
		}},
	}
)

func done(n int) record.Result { return record.Result{Outcome: record.Done, Ended: minute(n)} }

// journal writes an apply as the engine would, closing what has a result.
func journal(s *Store, apply record.Apply) record.Apply {
	begun := must(s.BeginApply(ctx, apply))
	for _, change := range begun.Changes {
		for _, step := range change.Steps {
			if id := must(s.BeginStep(ctx, change.ID, step)); !step.IsOpen() {
				check(s.EndStep(ctx, id, step.Result))
			}
		}
		if !change.IsOpen() {
			check(s.EndChange(ctx, change.ID, change.Result))
		}
	}
	if !apply.IsOpen() {
		check(s.EndApply(ctx, begun.ID, apply.Result))
	}
	return begun
}

func populate(s *Store) {
	check(s.Record(ctx, intervals...))
	check(s.Adopt(ctx, adoption))
	check(s.Pause(ctx, paused...))
	check(s.LeaveLooseEnd(ctx, looseEnd))
	check(s.SetOutages(ctx, outages))
	check(s.ProposeMoves(ctx, proposed))
	journal(s, finished)
	journal(s, unfinishedMove)
}

func wantPopulated(t *testing.T, s *Store) {
	t.Helper()
	equal(t, historyOf(s, "etl"), record.History{Recent: intervals, Hours: []record.Hour{must(record.NewHour(epoch, record.Pack(intervals)))}})
	equal(t, must(s.Adoptions(ctx)), []record.Adoption{adoption})
	equal(t, must(s.Pauses(ctx, minute(5))), paused)
	equal(t, must(s.Applies(ctx, 0)), []record.Apply{unfinishedMove, finished})
	equal(t, must(s.OpenApplies(ctx)), []record.Apply{unfinishedMove})
	equal(t, must(s.PlanApplied(ctx, "plan-1")), true)
	equal(t, must(s.LooseEnds(ctx)), []record.LooseEnd{looseEnd})
	equal(t, must(s.Outages(ctx)), outages)
	equal(t, must(s.ProposedMoves(ctx)), proposed)
	equal(t, must(s.LastMove(ctx)), minute(3))
	equal(t, len(s.Lineage()), 32)
}

func TestFormat1Opens(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vrb.db")
	check(os.WriteFile(path, must(os.ReadFile(fixture)), 0o600))
	wantPopulated(t, closing(t, must(OpenReadOnly(ctx, path))))
	s := closing(t, must(Open(ctx, path)))
	wantPopulated(t, s)
	// This fails if a released migration is edited instead of a new one added.
	equal(t, schemaOf(s), schemaOf(inMemory(t)))
}

func schemaOf(s *Store) (statements []string) {
	var statement string
	check(s.read(ctx, func(tx *transaction) error {
		return tx.each("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL", nil, func() { statements = append(statements, statement) }, &statement)
	}))
	slices.Sort(statements)
	return statements
}
