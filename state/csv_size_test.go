package state

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// sizedImport is a file of about some number of values, and how to read it.
type sizedImport struct {
	text    string
	config  *lang.Config
	options CSVOptions
}

func (s sizedImport) read() {
	must(ReadCSVFiles([]CSVFile{{Content: strings.NewReader(s.text)}}, s.config, s.options))
}

func numberedWorkers(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("w", n-i))
	}
	return names
}

func sizedRows(intervals, workers int) sizedImport {
	names, text := numberedWorkers(workers), []byte(header)
	for i := range intervals {
		for _, name := range names {
			text = fmt.Appendf(text, "%s,etl,%s,1000,412.5,0.25,1667.5,41.2\n", minute(i).Format(time.RFC3339), name)
		}
	}
	return sizedImport{text: string(text), config: configOf("etl", names...)}
}

func sizedPanel(intervals, workers int) sizedImport {
	names := numberedWorkers(workers)
	text := []byte("Time," + strings.Join(names, " cpu,") + " cpu\n")
	for i := range intervals {
		text = fmt.Appendf(text, "%s%s\n", minute(i).Format(time.DateTime), strings.Repeat(",0.4125", workers))
	}
	options := CSVOptions{Series: []SeriesChoice{{Usage, "cpu"}}, Units: map[Measure]string{Usage: "cores"}}
	return sizedImport{string(text), configOf("etl", names...), options}
}

// growths are the ways in which a file grows.
var growths = map[string]func(values int) sizedImport{
	"Rows":         func(n int) sizedImport { return sizedRows(n/10, 10) },
	"Workers":      func(n int) sizedImport { return sizedRows(100, n/100) },
	"PanelRows":    func(n int) sizedImport { return sizedPanel(n/10, 10) },
	"PanelWorkers": func(n int) sizedImport { return sizedPanel(100, n/100) },
}

func TestTenTimesTheFileAllocatesAboutTenTimesAsMuch(t *testing.T) {
	allocated := func(s sizedImport) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.read()
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for name, sized := range growths {
		// Slices grow in steps, so the ratio is not exact.
		if ratio := allocated(sized(30_000)) / allocated(sized(3_000)); ratio > 13 {
			t.Errorf("%s: %.1f times the bytes", name, ratio)
		}
	}
}

func TestSeriesMayNotMultiplyPastTheLimit(t *testing.T) {
	s := sizedPanel(5001, 1)
	s.config, s.options.Series = configOf("etl", numberedWorkers(2000)...), append(s.options.Series, SeriesChoice{Limit, "500m"})
	_, err := ReadCSVFiles([]CSVFile{{Content: strings.NewReader(s.text)}}, s.config, s.options)
	wantError(t, err, "more than 10,000,000 values")
}

func BenchmarkReadCSV(b *testing.B) {
	for name, sized := range growths {
		for _, values := range []int{20_000, 200_000} {
			b.Run(fmt.Sprintf("%s/%d", name, values), func(b *testing.B) {
				s := sized(values)
				b.ReportAllocs()
				for b.Loop() {
					s.read()
				}
			})
		}
	}
}
