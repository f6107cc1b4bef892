package lang

import (
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"
)

// notation is a parser, with examples, and a way to write what it reads.
type notation[T comparable] struct {
	parse   func(string) (T, error)
	write   func(T) string
	valid   map[string]T
	invalid []string
}

// seed checks the examples, and gives a check that whatever parses reads back the same.
func (n notation[T]) seed(f *testing.F) func(*testing.T, string) {
	for text, want := range n.valid {
		f.Add(text)
		if got, err := n.parse(text); err != nil || got != want {
			f.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range n.invalid {
		f.Add(text)
		if got, err := n.parse(text); err == nil {
			f.Errorf("%q: got %v, want an error", text, got)
		}
	}
	return func(t *testing.T, text string) {
		if value, err := n.parse(text); err == nil {
			if again, err := n.parse(n.write(value)); err != nil || n.write(again) != n.write(value) {
				t.Errorf("%q is %s, which reads back as %v, %v", text, n.write(value), again, err)
			}
		}
	}
}

func in[T ~int64 | ~float64](unit string) func(T) string {
	return func(n T) string { return strconv.FormatFloat(float64(n), 'f', -1, 64) + unit }
}

func FuzzQuantitiesAndAddresses(f *testing.F) {
	checks := []func(*testing.T, string){
		checkAgainstGo,
		notation[time.Duration]{ParseDuration, time.Duration.String, map[string]time.Duration{
			"0": 0, "750us": 750 * time.Microsecond, "1µs": time.Microsecond, "0.5ms": 500 * time.Microsecond, " 200 ms ": 200 * time.Millisecond,
			"1m": time.Minute, "14d": 14 * 24 * time.Hour, "1.5d": 36 * time.Hour, "1d 12h": 36 * time.Hour, "1h0m0s": time.Hour,
		}, []string{"", "60", "1m30", "1 000ms", "0 5s", "1,5s", "-1s", "s", "1.2.3s", "1w", "1M", "1e3s", "999999d", "100000d100000d"}}.seed(f),
		notation[Millicores]{
			ParseCPU, Millicores.String,
			map[string]Millicores{"400m": 400, "1.5": 1500, ".07": 70, "1.001": 1001, "0": 0},
			[]string{"", "m", "-1", "0.5m", "1,5", "400M", "NaN", "Inf", "1e3", "99999999999999999999"},
		}.seed(f),
		notation[Bytes]{
			parseBytes, in[Bytes]("B"),
			map[string]Bytes{"400B": 400, "5kB": 5000, "2KB": 2000, "1.5 GiB": 3 << 29, "2Gi": 2 << 30, "512M": 512e6, "0": 0},
			[]string{"400", "512m", "2gi", "1Gb", "9999999Ti"},
		}.seed(f),
		notation[Rate]{parseRate, in[Rate]("/s"), map[string]Rate{"1000/s": 1000, "90/min": 1.5}, []string{"1000", "1/m", "1,000/s"}}.seed(f),
		notation[Bandwidth]{parseBandwidth, in[Bandwidth]("bps"), map[string]Bandwidth{"100Mbps": 1e8}, []string{"100MBps", "100M"}}.seed(f),
		notation[Share]{
			parseShare, func(s Share) string { return fmt.Sprintf("%.6f%%", min(100*s, 99.999999)) }, map[string]Share{"0.5%": 0.005}, []string{"0.5", "100%"},
		}.seed(f),
		notation[Percentile]{
			ParsePercentile, Percentile.String,
			map[string]Percentile{"95": 95, "p99.9": 99.9, "P50": 50, "99.9999999": 99.9999999, "mean": Mean},
			[]string{"", "0", "0.95", "100", "NaN", "median"},
		}.seed(f),
		notation[Address]{ParseAddress, Address.String, map[string]Address{
			`topology.etl`:                      {Topology: "etl"},
			`topology.etl.worker.parse`:         {Topology: "etl", Worker: "parse"},
			`topology.etl["a.b"].worker.parse`:  {Topology: "etl[a.b]", Worker: "parse"},
			`topology.etl[a]`:                   {Topology: "etl[a]"},
			`topology.etl["\"x].worker.y[\\]"]`: {Topology: `etl["x].worker.y[\]]`},
		}, []string{"", "etl", "topology.", "topology.etl.parse", "topology.etl.worker.", `topology.etl["a]`, `topology.etl[""]`, "node.gw"}}.seed(f),
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, check := range checks {
			check(t, text)
		}
	})
}

// checkAgainstGo allows for rounding, in each term, where Go cuts off.
func checkAgainstGo(t *testing.T, text string) {
	ours, err := ParseDuration(text)
	theirs, theirErr := time.ParseDuration(text)
	if err == nil && theirErr == nil && math.Abs(float64(ours-theirs)) > float64(len(text))+1e-15*float64(theirs) {
		t.Errorf("%q is %s, and to Go %s", text, ours, theirs)
	}
}
