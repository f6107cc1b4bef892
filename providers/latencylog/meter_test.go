package latencylog_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/latencylog"
	"github.com/vrebalance/vrb/state/record"
)

// bed is a log and a meter whose intervals last a second, so that a rate is a count.
type bed struct {
	testing.TB
	path  string
	meter *latencylog.Meter
}

func newBed(t testing.TB, percentile lang.Percentile, unit time.Duration) bed {
	return newBedAt(t, lang.SLO{Percentile: percentile, Latency: 1024 * time.Millisecond}, unit)
}

func newBedAt(t testing.TB, slo lang.SLO, unit time.Duration) bed {
	path, now := filepath.Join(t.TempDir(), "latency.log"), time.Now()
	topology := lang.Topology{SLO: slo, Metrics: &lang.Metrics{LatencyLog: path, Unit: unit}}
	return bed{t, path, latencylog.New(topology, func() time.Time {
		now = now.Add(time.Second)
		return now
	})}
}

func started(t testing.TB, percentile lang.Percentile) bed {
	b := newBed(t, percentile, time.Millisecond)
	b.write("9999\n")
	if traffic := b.measure(""); traffic != (record.Traffic{}) {
		t.Fatalf("the first call measured %+v", traffic)
	}
	return b
}

func (b bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bed) write(text string) { b.writeTo(b.path, text) }

func (b bed) writeTo(path, text string) {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	b.must(err)
	defer file.Close()
	_, err = file.WriteString(text)
	b.must(err)
}

func (b bed) measure(problem string) record.Traffic {
	b.Helper()
	traffic, err := b.meter.Measure(b.Context())
	if (err == nil) != (problem == "") || !strings.Contains(fmt.Sprint(err), problem) {
		b.Fatalf("got the error %v, want %q", err, problem)
	}
	return traffic
}

const unknown = -1

func (b bed) expect(events lang.Rate, latency record.Milliseconds, problem string) {
	b.Helper()
	got := b.measure(problem)
	if got.Rate.Or(unknown) != events || math.Abs(float64(got.Latency.Or(unknown)-latency)) > 0.05 {
		b.Fatalf("got %v events and %v ms, want %v and %v", got.Rate, got.Latency, events, latency)
	}
}

// The paper's 136.7 ms comes from its column of rounded shares. Its counts, out
// of the 9,251 that those shares imply, give a little less.
func TestThePapersTable(t *testing.T) {
	for want, totals := range map[record.Milliseconds][]int{
		136.7:  {588, 725, 947, 991, 1000},
		135.45: {5435, 6704, 8765, 9168, 9251},
	} {
		b, written := started(t, 95), 0
		for i, total := range totals {
			b.write(strings.Repeat(fmt.Sprintln(32<<i), total-written))
			written = total
		}
		b.expect(lang.Rate(written), want, "")
	}
}

func TestTheVerdictIsExact(t *testing.T) {
	for _, c := range []struct {
		slo        time.Duration
		fast, slow string
		slowOf100  int
		want       record.Verdict
	}{
		{200 * time.Millisecond, "0.01", "0.245", 8, record.Missed},
		{200 * time.Millisecond, "0.2", "0.200001", 6, record.Missed},
		{200 * time.Millisecond, "0.2", "0.25", 5, record.Met},
		{200 * time.Millisecond, "0.13", "0.13", 0, record.Met},
		{200 * time.Millisecond, "1,1767225600.1,1767225600.3", "9", 5, record.Met},
		{200 * time.Millisecond, "1,1767225600.0,1767225600.2", "9", 5, record.Met},
		{70 * time.Millisecond, "0.07", "9", 5, record.Met},
		{500 * time.Microsecond, "0.0001", "0.0006", 6, record.Missed},
		{2 * time.Minute, "100", "130", 5, record.Met},
		{2 * time.Minute, "100", "130", 6, record.Missed},
	} {
		slo := lang.SLO{Percentile: 95, Latency: c.slo}
		b := newBedAt(t, slo, time.Second)
		b.write("")
		b.measure("")
		b.write(strings.Repeat(c.fast+"\n", 100-c.slowOf100) + strings.Repeat(c.slow+"\n", c.slowOf100))
		if got := b.measure(""); got.Verdict(slo) != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestFormsOfLine(t *testing.T) {
	for line, unit := range map[string]time.Duration{
		"40":                                  time.Millisecond,
		"\ufefflatency\r\n\r\n 0.04 \r":       time.Second,
		"id,source_time,sink_time\n7,100,140": time.Millisecond,
		"\"ID\";\"Source time\";\"Sink time\"\n;;\n\"a,b\";\"100\";\"140\";": time.Millisecond,
		"a;b;c,100,140": time.Millisecond,
		"7\t2026-01-01 00:00:00Z\t2026-01-01 00:00:00.04Z": time.Second,
		"40ms":                              time.Second,
		"0.04 s":                            time.Millisecond,
		"a-1, 1767225600.00, 1767225600.04": time.Second,
		"1,1767225600000000000,1767225600040000000":            time.Nanosecond,
		"x,2026-01-01T00:00:00Z,2026-01-01T01:00:00.040+01:00": time.Second,
	} {
		b := newBed(t, lang.Mean, unit)
		b.expect(unknown, unknown, "no such file")
		b.write(line + "\n")
		b.expect(1, 40, "")
	}
}

func TestSilenceAndOverflow(t *testing.T) {
	b := started(t, 95)
	b.expect(0, unknown, "")
	b.write("0\n1e300\n")
	if got := b.measure(""); got.Latency.Value != 65536 || !got.AtLeast {
		t.Errorf("got %+v, want at least the last bound", got)
	}
}

func TestALineCountsOnceItEnds(t *testing.T) {
	b := newBed(t, lang.Mean, time.Millisecond)
	b.write("1\n1,100")
	b.measure("")
	b.write("0,1020\n2,2000,20")
	b.expect(0, unknown, "")
	b.write("30\n")
	b.expect(1, 30, "")
}

func TestRenamingLosesNothing(t *testing.T) {
	b := started(t, lang.Mean)
	old := b.path + ".1"
	b.write("10\n")
	b.must(os.Rename(b.path, old))
	b.expect(1, 10, "")
	b.writeTo(old, "10\n")
	b.write("30\n")
	b.expect(2, 20, "")
	b.writeTo(old, "50\n")
	b.must(os.Remove(old))
	b.expect(1, 50, "")
	b.must(os.Remove(b.path))
	b.expect(unknown, unknown, "no such file")
	b.write("70\n")
	b.expect(1, 70, "")
}

func TestTruncationLosesOnlyTheRate(t *testing.T) {
	for _, after := range []string{"20\n", strings.Repeat("20\n", 500), strings.Repeat("\x00", 100_000) + "20\n"} {
		b := started(t, lang.Mean)
		b.must(os.WriteFile(b.path, []byte(after), 0o600))
		b.expect(unknown, 20, "truncated")
		b.write("30\n")
		b.expect(1, 30, "")
	}
}

func TestBadLines(t *testing.T) {
	for line, problem := range map[string]string{
		"slow": `skipped "slow": a line must be`, "NaN": "a line must be", "1,2": "a line must be", "1,2,3,4": "a line must be", "1 2ms": "a line must be",
		"1;100,5;140,5": "a line must be", "1,0,1767225600040": "over a year apart",
		fmt.Sprintf("1,%d.00,%[1]d.04", time.Now().Unix()): `set unit = "s"`,
		"1,50,40": "clocks", strings.Repeat("1", 1<<20): "more than 4096 bytes",
	} {
		b := started(t, lang.Mean)
		b.write(line + "\n" + strings.Repeat("20\n", 100))
		b.expect(100, 20, problem)
		b.write(line + "\n20\n")
		b.expect(unknown, unknown, problem)
	}
}

func TestAFloodIsSkippedAndCostsOneInterval(t *testing.T) {
	b := started(t, lang.Mean)
	b.must(os.Truncate(b.path, 2<<30))
	b.write("10\n")
	b.expect(unknown, unknown, "grew by more than 1 GiB")
	b.write("30\n")
	b.expect(1, 30, "")
}

// FuzzMeasure checks that whatever is measured is in range, and that no line is
// lost or counted twice, wherever a reading cuts the log.
func FuzzMeasure(f *testing.F) {
	f.Add("40\r\n\r\n7,100,140\n0.04 s\n", uint(8))
	f.Add("1e308\n1e308\n-0\n", uint(3))
	f.Add("\x00\x00\ufeffid;source_time;sink_time\n\"x\";2026-01-01T00:00:00Z;9999-01-01 01:00:00+01:00\n", uint(1))
	f.Add("NaN\n1,2\n1,50,40\n"+strings.Repeat("1", 5000)+"\n", uint(4500))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		measure := func(percentile lang.Percentile, parts ...string) (events lang.Rate, clean bool) {
			b := started(t, percentile)
			clean = true
			for _, part := range parts {
				b.write(part)
				got, err := b.meter.Measure(t.Context())
				if !(got.Latency.Value >= 0 && got.Latency.Value <= 1e15) || err == nil && got.Latency.Known != (got.Rate.Value > 0) {
					t.Fatalf("measured %+v", got)
				}
				events, clean = events+got.Rate.Value, clean && err == nil
			}
			return events, clean
		}
		cut %= uint(len(text) + 1)
		whole, clean := measure(lang.Mean, text)
		inParts, cleanInParts := measure(99, text[:cut], text[cut:])
		if clean != cleanInParts || clean && whole != inParts || whole > lang.Rate(strings.Count(text, "\n")) {
			t.Fatalf("counted %v (%v) at once, and %v (%v) in two parts", whole, clean, inParts, cleanInParts)
		}
	})
}

func BenchmarkMeasure(b *testing.B) {
	for _, lines := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			log, text := started(b, 95), strings.Repeat("e17,1767225600000,1767225600041\n", lines)
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				log.write(text)
				b.StartTimer()
				log.measure("")
			}
		})
	}
}

func TestADirectoryIsRefused(t *testing.T) {
	b := newBed(t, 95, time.Millisecond)
	b.must(os.Mkdir(b.path, 0o700))
	b.expect(unknown, unknown, "not a regular file")
}

func TestLinesLeftUnreadDoNotSwellALaterInterval(t *testing.T) {
	b := started(t, lang.Mean)
	b.write("10\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.meter.Measure(ctx); err == nil {
		t.Fatal("no error")
	}
	b.expect(unknown, unknown, "")
	b.write("30\n")
	b.expect(1, 30, "")
}
