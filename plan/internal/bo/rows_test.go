package bo

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

// testdata/README.md says how the rows were recorded.
func TestTheRangeHoldsNineInTenRealRows(t *testing.T) {
	config, err := lang.LoadDir("testdata", lang.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	var rows, held int
	var widths []float64
	for _, name := range []string{"watch.csv", "fixed.csv"} {
		all, r := readRows(t, config, name), newRig(t, 3)
		r.topology = config.Topologies[0]
		for i, next := range all[1:] {
			rows, r.past.Recent = rows+1, all[:i+1]
			if model, ok := r.learn(); ok {
				p := model.Next().Predict(firstLimits(r.topology, next))
				widths = append(widths, float64(p.High/p.Low))
				if p.Low <= next.Latency.Value && next.Latency.Value <= p.High {
					held++
				}
			}
		}
	}
	slices.Sort(widths)
	share, width := float64(held)/float64(len(widths)), widths[len(widths)/2]
	t.Logf("%d of %d rows are predicted; the range holds %.1f%%, and its median width is %.2f times", len(widths), rows, 100*share, width)
	if share < 0.85 || share > 0.95 || width > 4.2 || len(widths) < rows*98/100 {
		t.Error("want 98% predicted, 85 to 95% held, and a width of at most 4.2")
	}
}

func readRows(t *testing.T, config *lang.Config, name string) []record.Observation {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := state.ReadCSV(file, config)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(rows.Observations, func(o record.Observation) bool {
		return slices.ContainsFunc(o.Workers, func(w record.WorkerSample) bool { return !w.Limit.Known })
	})
}

// firstLimits are those that a row began with, since no plan knows what the guard will do.
func firstLimits(topology lang.Topology, row record.Observation) (limits []lang.Millicores) {
	const laterGuardRaise = 1.5
	for _, worker := range topology.Workers {
		sample, _ := row.Worker(worker.ID.Worker)
		limit := float64(sample.Limit.Value)
		if sample.GuardRaises > 0 {
			limit /= record.FirstGuardRaise * math.Pow(laterGuardRaise, float64(sample.GuardRaises-1))
		}
		limits = append(limits, lang.Millicores(math.Round(limit)))
	}
	return limits
}
