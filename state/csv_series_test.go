package state

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// readPanels takes flags as "latency p95", and files as "NAME\nTEXT".
func readPanels(flags []string, files ...string) (CSV, error) {
	options := CSVOptions{Units: map[Measure]string{}}
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag, " "); name {
		case "unit":
			measure, unit, _ := strings.Cut(value, "=")
			options.Units[Measure(measure)] = unit
		case "window":
			options.Window = must(time.ParseDuration(value))
		case "topology":
			options.Topology = value
		default:
			options.Series = append(options.Series, SeriesChoice{Measure(name), value})
		}
	}
	var named []CSVFile
	for _, file := range files {
		name, text, _ := strings.Cut(file, "\n")
		named = append(named, CSVFile{name, strings.NewReader(text)})
	}
	return ReadCSVFiles(named, configOf("etl", "parse", "parse-json"), options)
}

// at writes a time some seconds after the epoch as Grafana does when it formats nothing.
func at(seconds int) string { return fmt.Sprint(epoch.UnixMilli() + int64(seconds)*1000) }

func sampleOf(worker string, limit record.Limit, usage record.Usage) record.WorkerSample {
	return record.WorkerSample{Worker: worker, Limit: record.Some(limit), Usage: record.Some(usage)}
}

func intervalOf(n int, rate lang.Rate, latency record.Milliseconds, workers ...record.WorkerSample) record.Observation {
	return record.Observation{Topology: "etl", End: minute(n), Window: time.Minute, Workers: workers, Traffic: record.Traffic{
		Rate: record.Some(rate), Latency: record.Some(latency), Percentile: record.Some(slo.Percentile),
	}}
}

var (
	joinedPanel = "joined.csv\n\ufeffsep=,\r\n" + `"Time","p95","events","{container=""parse""}","{container=""parse-json""}"` + "\r\n" +
		"2025-12-25 10:01:00,47.5 ms,950 req/s,0.4,0.1\r\n2025-12-25 10:02:00,27.0 s,1.20K req/s,0.45,0.125\r\n"
	rowsPanel = "rows.csv\n" + `"Series";"Time";"Value"
"Latency (s)";"2025-12-25T12:02:00+02:00";27
"Latency (s)";"2025-12-25T12:01:00+02:00";0,0475
"Latency (s)";"2025-12-25T12:03:00+02:00";null
"events/min";"2025-12-25T12:01:00+02:00";57000
"events/min";"2025-12-25T12:02:00+02:00";72000
"cpu parse";"2025-12-25T12:01:00+02:00";40%
"cpu parse";"2025-12-25T12:02:00+02:00";45%
"cpu parse-json";"2025-12-25T12:01:00+02:00";10%
"cpu parse-json";"2025-12-25T12:02:00+02:00";12,5%`
	// These have steps of their own, and one legend for two measures.
	separatePanels = []string{
		"Latency-data.csv\nTime,Value\n" + at(30) + ",40\n" + at(60) + ",47.5\n" + at(90) + ",27000\n" + at(120) + ",NaN\n",
		"Rate-data.csv\nTime,Value\n" + at(20) + ",900\n" + at(40) + ",950\n" + at(60) + ",1000\n" + at(80) + ",1200\n" + at(100) + ",\n",
		"CPU usage-data.csv\nTime,etl-parse-1,etl-parse-json-1,redis\n" + at(60) + ",400,100,5\n" + at(120) + ",450,125,5\n",
		"CPU limit-data.csv\nTime,etl-parse-1,etl-parse-json-1\n" + at(61) + ",0.5,0.5\n" + at(119) + ",0.5,0.5\n",
	}
)

func TestEveryFormOfExportGivesTheSameObservations(t *testing.T) {
	want := []record.Observation{
		intervalOf(1, 950, 47.5, sampleOf("parse", 500, 400), sampleOf("parse-json", 500, 100)),
		intervalOf(2, 1200, 27000, sampleOf("parse", 500, 450), sampleOf("parse-json", 500, 125)),
	}
	for name, test := range map[string]struct{ flags, files []string }{
		"joined and formatted": {[]string{"latency p95", "rate events", "usage container", "unit usage=cores", "limit 500m"}, []string{joinedPanel}},
		"as rows": {
			[]string{"latency latency", "rate events", "usage parse=cpu parse", "usage parse-json=json", "unit usage=%", "limit parse=500m", "limit parse-json=500m"},
			[]string{rowsPanel},
		},
		"a file for each panel": {
			[]string{"latency latency", "rate Rate-data.csv:Value", "usage usage", "limit limit:parse", "unit latency=ms", "unit usage=m", "unit limit=cores"},
			separatePanels,
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, must(readPanels(test.flags, test.files...)).Observations, want) })
	}
}

func TestPanelsImportedOneByOneAddUp(t *testing.T) {
	flags := [][]string{{"latency Value", "unit latency=ms"}, {"rate Value"}, {"usage parse", "unit usage=m"}, {"limit parse", "unit limit=cores"}}
	s := inMemory(t)
	for i, file := range separatePanels {
		check(s.Supplement(ctx, must(readPanels(flags[i], file)).Observations, 14*day))
	}
	equal(t, must(s.Observations(ctx, "etl", Span{})), []record.Observation{
		intervalOf(1, 950, 47.5, sampleOf("parse", 500, 400), sampleOf("parse-json", 500, 100)),
		intervalOf(2, 1200, 27000, sampleOf("parse", 500, 450), sampleOf("parse-json", 500, 125)),
	})
}

func TestHowSamplesAreCombined(t *testing.T) {
	file := "a.csv\nTime,lag,limit_m,a_cores,b_cores\n" + at(30) + ",9,500,0.1,0.4\n" + at(60) + ",7,600,0.3,0.2\n" + at(90) + ",0,none,0.5,\n"
	flags := []string{"backlog lag", "limit parse=limit", "usage parse=a_", "usage parse=b_"}
	got := must(readPanels(flags, file)).Observations
	equal(t, got[0].Backlog, record.Some(7.0))
	equal(t, got[0].Workers, []record.WorkerSample{{Worker: "parse", Usage: record.Some[record.Usage](300)}})
	equal(t, got[1].Workers, []record.WorkerSample{sampleOf("parse", record.NoLimit, 500)})
	equal(t, len(must(readPanels(append(flags, "window 30s"), file)).Observations), 3)
}

func TestALongStepKeepsItsTimes(t *testing.T) {
	got := must(readPanels([]string{"rate a"}, "a.csv\nTime,a\n"+at(7)+",1\n"+at(307)+",2\n"+at(906)+",3\n")).Observations
	for i, end := range []time.Duration{7 * time.Second, 307 * time.Second, 907 * time.Second} {
		equal(t, got[i].End, epoch.Add(end))
		equal(t, got[i].Window, 5*time.Minute)
	}
}

func TestDoubtsAboutSeriesAreSaid(t *testing.T) {
	counter := "a.csv\nTime,total,p99 ms,empty\n"
	for i := range 80 {
		counter += fmt.Sprintf("%s,%d,5,\n", at(i*15), i)
	}
	got := must(readPanels([]string{"rate total", "latency p99", "backlog empty", "failures b.csv"}, counter, "b.csv\nTime,late\n2025-12-26 10:00,1\n"))
	for _, want := range []string{
		`b.csv: times with no zone were read as UTC, first "2025-12-26 10:00" on line 2`, `"a.csv:empty" has no values`, "no time in common",
		"samples 15s apart were combined into intervals of 60s", "if it is a counter", "stored as the p99", "no -limit for parse",
	} {
		if !slices.ContainsFunc(got.Warnings, func(w string) bool { return strings.Contains(w, want) }) {
			t.Errorf("no warning has %q: %q", want, got.Warnings)
		}
	}
	equal(t, got.Observations[0].Percentile, record.Some[lang.Percentile](99))
}

func TestWhatIsOpenAboutSeriesNamesItsFlag(t *testing.T) {
	for _, test := range []struct {
		flags, files []string
		want         string
	}{
		{nil, []string{joinedPanel}, "\n  p95\n  events\n  {container=\"parse\"}\n  {container=\"parse-json\"}\nGive -latency SERIES"},
		{nil, []string{"a.csv\nTime,latency_ms\n" + at(0) + ",1\n"}, "\n  latency_ms\nGive -latency"},
		{nil, separatePanels, "\n  Rate-data.csv:Value\n"},
		{[]string{"latency p50"}, []string{joinedPanel}, "-latency p50: no series is called that; there are:\n  p95"},
		{[]string{"rate Value"}, separatePanels, "2 series match; give more of the name of one:\n  Latency-data.csv:Value\n  Rate-data.csv:Value"},
		{[]string{"rate p95", "rate events"}, []string{joinedPanel}, "a topology has only one"},
		{[]string{"usage CPU"}, separatePanels, "several series name worker parse; give -usage parse=SERIES"},
		{[]string{"usage redis"}, separatePanels, "give -usage WORKER=SERIES"},
		{[]string{"usage prase=redis"}, separatePanels, `has no worker "prase"`},
		{[]string{"latency Latency"}, separatePanels, `Latency-data.csv: line 2: "40" has no unit; give -unit latency=s or -unit latency=ms`},
		{[]string{"usage cpu"}, []string{rowsPanel}, `line 7, series "cpu parse": "40%" could be a share of one core or of the limit; if it is of one core, give -unit usage=%`},
		{[]string{"throttled usage"}, separatePanels, "give -unit throttled=%"},
		{[]string{"limit limit", "unit limit=m"}, separatePanels, "below one millicore"},
		{[]string{"rate p95"}, []string{joinedPanel}, `line 3, series "p95": "47.5 ms" is not a number`},
		{[]string{"rate events", "unit rate=kg"}, []string{joinedPanel}, "-unit rate=kg: there is no such unit"},
		{[]string{"rate events", "topology elt"}, []string{joinedPanel}, `no topology "elt"`},
		{[]string{"limit 500m"}, []string{joinedPanel}, "no series was chosen"},
		{[]string{"rate a"}, []string{"a.csv\na\n1\n"}, "no column holds the time"},
		{[]string{"rate a"}, []string{"a.csv\nTime,a\n" + at(0) + ",null\n"}, "no values"},
	} {
		_, err := readPanels(test.flags, test.files...)
		wantError(t, err, test.want)
	}
}

func FuzzReadSeries(f *testing.F) {
	f.Add(joinedPanel, "p95", "events", "container")
	f.Add(rowsPanel, "latency", "events", "cpu")
	for _, file := range separatePanels {
		f.Add(file, "", "Value", "parse")
	}
	f.Fuzz(func(t *testing.T, file, latency, rate, usage string) {
		flags := []string{"unit latency=ms", "unit usage=%", "limit none", "latency " + latency, "rate " + rate, "usage " + usage}
		flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.HasSuffix(flag, " ") })
		if got, err := readPanels(flags, file); err == nil {
			checkAccepted(t, got.Observations, configOf("etl", "parse", "parse-json"))
		}
	})
}
