package cost

import (
	"bytes"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cache"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/project"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/scenario"
)

func shortRecording(t *testing.T) recording {
	t.Helper()
	t.Chdir("../..")
	c, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := scenario.GatewayDay
	s.Length = 20 * time.Minute
	r, err := recordBO(t.Context(), c, s, 1)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARecordingRepeatsAcrossTimeAndNodes(t *testing.T) {
	r := shortRecording(t)
	if fleet := r.fleet(3); len(fleet.Topologies) != 6 || fleet.Topologies[5].Workers[4].Node != fleet.Nodes[2].Name {
		t.Errorf("got %+v", fleet)
	}
	rows := r.rows(0, 60)
	if text := rows.CSV(); bytes.Count(text, []byte("\n")) != 1+60*10 || bytes.Count(text, []byte("T01:00:00Z,t1,")) != 5 {
		t.Errorf("got\n%s", text)
	}
}

func TestACopiedNodeIsPlannedLikeTheImportedOne(t *testing.T) {
	vrb, err := project.Build(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p, err := shortRecording(t).deploy(t.Context(), vrb, 3, 150)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Remove()
	made, err := p.PlanNext(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	imported, copied := made.Topologies[1], made.Topologies[5]
	if !copied.Observed.Known || copied.Observed != imported.Observed || copied.Predicted != imported.Predicted {
		t.Errorf("the copy has %+v, and the original %+v", copied, imported)
	}
}

func TestTheStateGrowsOnlyUntilItsRetention(t *testing.T) {
	r := shortRecording(t)
	r.config.Quotas.Retention = time.Hour
	sizes, err := r.growth(t.Context(), []time.Duration{30 * time.Minute, 4 * time.Hour, 6 * time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	if young, full, later := sizes[0], sizes[1], sizes[2]; full < young*3/2 || later > full*11/10 {
		t.Errorf("the sizes were %v", sizes)
	}
}
