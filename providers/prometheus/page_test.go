package prometheus

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
)

func TestFormats(t *testing.T) {
	backlog := func(page, want string) story {
		return story{backlog: "lag", pages: [][]string{{none + page}}, want: figures{Backlog: want}}
	}
	tell(t, map[string]story{
		"exemplars and timestamps": backlog(`lag{a="1"} 3 1.7e+09 # {id="7"} 0.5 1.7e+09`+"\nlag 4 # {} 1\n# EOF\n", "7"),
		"awkward label values":     backlog(`lag {a="} # \" ",b="\\",}  3.0E1`, "30"),
		"Windows line ends":        backlog("lag 3\r\n\r\n", "3"),
		"a family declared twice":  backlog("# TYPE lag gauge\nlag 3\n# TYPE lag gauge\nlag 4\n", "3"),
		"flaws in other series":    backlog("# TYPE x nonsense\nx{ 1\nlag 3\n", "3"),
		"a flaw in a wanted one":   {backlog: "lag", pages: [][]string{{none + "\nlag many\n"}}, problem: []string{"line 6", "many"}},
		"a web page":               {pages: [][]string{{"<!doctype html>\n"}}, problem: []string{"not Prometheus text"}},
		"an endless line":          {pages: [][]string{{strings.Repeat("x", 2*maxLineBytes)}}, problem: []string{"line longer"}},
	})
}

// A page reads as it does to Prometheus's own parser, and gives no impossible figure.
func FuzzPages(f *testing.F) {
	f.Add(none, some)
	f.Add(quantiles("0", "1", 0), quantiles("0", "NaN", 1))
	f.Add("lat_sum 1\nlat_count 1", `lat{a="\"}"} 1 # {} 2`)
	f.Add("other 1\n\tlat {a=\"=,} \\\\\", b=\"\"}\t-Inf 17\n", "lat 1\nlat2 2\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		checkAgainstPrometheus(t, first)
		s := newSignal(latencyRole, lang.Selector{Name: "lat"}, 1)
		wanted := map[string]bool{"lat": true, "lat_bucket": true, "lat_sum": true, "lat_count": true}
		for i, text := range []string{first, second} {
			p, err := parsePage(strings.NewReader(text), wanted, false)
			if err == nil {
				p.at = time.Unix(int64(i), 0)
			}
			r := s.read([]scrape{{page: p, err: err}}, i == 0)
			if rate, _ := r.rate(); !(rate.Value >= 0) {
				t.Errorf("rate %v", rate)
			}
			for _, percentile := range []lang.Percentile{lang.Mean, 90} {
				if found, err := latencyOf(r, objective{lang.SLO{Percentile: percentile, Latency: time.Second}, time.Second}, lang.Metrics{}); err == nil && !(found.Value >= 0) {
					t.Errorf("latency %v", found)
				}
			}
		}
	})
}

// plainNames matches a page with no name in quotes, which exporters send only when asked to.
var plainNames = regexp.MustCompile(`^(?:[ \t]*(?:#.*|[\w:]+[ \t{].*)?\n)*$`)

// checkAgainstPrometheus leaves out pages with types, which that parser regroups.
func checkAgainstPrometheus(t *testing.T, text string) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil || strings.Contains(text, "TYPE") || !plainNames.MatchString(text) || len(families["lat"].GetMetric()) == 0 {
		return
	}
	var want []sample
	for _, metric := range families["lat"].GetMetric() {
		want = append(want, sampleOf(metric))
	}
	p, err := parsePage(strings.NewReader(text), map[string]bool{"lat": true}, false)
	if err != nil && !strings.Contains(err.Error(), "the most that vrb reads") || err == nil && fmt.Sprint(p.samples["lat"]) != fmt.Sprint(want) {
		t.Errorf("got %v, %v; want %v", p, err, want)
	}
}
