package state

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var tenWorkers = []string{"annotate", "batch", "filter", "interpolate", "join", "parse", "publish", "range", "sink", "source"}

// workloads are a harness's four or five hours, the paper's gateway, and fleets.
var workloads = []struct{ topologies, workers, intervals int }{{1, 5, 300}, {1, 10, 14 * 24 * 60}, {20, 5, 300}, {200, 5, 300}}

// BenchmarkFile times what a whole command does with the state.
func BenchmarkFile(b *testing.B) {
	for _, w := range workloads {
		b.Run(fmt.Sprintf("%dx%dx%d", w.topologies, w.workers, w.intervals), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "vrb.db")
			s := must(Open(ctx, path))
			topologies := make([]string, w.topologies)
			for i := range topologies {
				topologies[i] = fmt.Sprintf("etl[%d]", i)
				check(s.Record(ctx, minutes(topologies[i], 1, w.intervals, tenWorkers[:w.workers]...)...))
			}
			check(s.Close())
			b.Run("OpenAndRead", func(b *testing.B) {
				for b.Loop() {
					s := must(OpenReadOnly(ctx, path))
					must(s.Histories(ctx, aWeek, topologies...))
					must(s.Adoptions(ctx))
					check(s.Close())
				}
				b.ReportMetric(float64(must(os.Stat(path)).Size())/1e6, "MB")
			})
			b.Run("OpenAndImportOne", func(b *testing.B) {
				for n := w.intervals + 1; b.Loop(); n++ {
					s := must(Open(ctx, path))
					check(s.Import(ctx, minutes(topologies[0], n, n, tenWorkers[:w.workers]...), 14*day))
					check(s.Close())
				}
			})
		})
	}
}

// BenchmarkMinuteInMemory times the state's part in one turn of a simulated watch.
func BenchmarkMinuteInMemory(b *testing.B) {
	s, config := inMemory(b), configOf("etl")
	for n := 0; b.Loop(); n++ {
		check(s.Record(ctx, minutes("etl", n, n, tenWorkers[:5]...)...))
		check(s.Prune(ctx, config, minute(n)))
		historyOf(s, "etl")
	}
}
