package prometheus

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const (
	interval = 10 * time.Second
	down     = "down" // a page that is answered with 503
)

// story scrapes endpoints whose pages change from one interval to the next,
// and checks the last measurement.
type story struct {
	latency, events, backlog, failures string // selectors; latency is "lat" by default
	mean                               bool   // the SLO is on the mean and not on the p90
	statistic                          *lang.Percentile
	window, slo                        time.Duration // the SLO is 200 ms by default

	pages   [][]string // of each endpoint, in turn
	want    figures
	problem []string // phrases of the error; none for no error
}

// figures are a measurement in words, with "" for unknown.
type figures struct{ Rate, Latency, Backlog, Failures string }

func figuresOf(traffic record.Traffic) figures {
	f := figures{words(traffic.Rate), words(traffic.Latency), words(traffic.Backlog), words(traffic.Failures)}
	if traffic.AtLeast {
		f.Latency = "at least " + f.Latency
	}
	if traffic.LatencyWindow > 0 {
		f.Latency += " over " + traffic.LatencyWindow.String()
	}
	return f
}

func words[T ~float64](m record.Maybe[T]) string {
	if !m.Known {
		return ""
	}
	return fmt.Sprint(math.Round(float64(m.Value)*1e6) / 1e6)
}

func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			traffic, err := s.play(t)
			if diff := cmp.Diff(s.want, figuresOf(traffic)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			wantError(t, err, s.problem...)
		})
	}
}

func (s story) play(t *testing.T) (traffic record.Traffic, err error) {
	var step atomic.Int64
	topology := s.topology(t)
	for _, pages := range s.pages {
		topology.Metrics.Scrape = append(topology.Metrics.Scrape, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if pages[step.Load()] == down {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			_, _ = io.WriteString(w, pages[step.Load()])
		}))
	}
	scraper, err := NewScraper(topology, func() time.Time { return time.Unix(1e9, 0).Add(time.Duration(step.Load()) * interval) })
	if err != nil {
		t.Fatal(err)
	}
	for range s.pages[0] {
		traffic, err = scraper.Measure(t.Context())
		step.Add(1)
	}
	return traffic, err
}

func (s story) topology(t *testing.T) lang.Topology {
	if s.latency == "" {
		s.latency = "lat"
	}
	topology := lang.Topology{Name: "etl", SLO: lang.SLO{Percentile: 90, Latency: 200 * time.Millisecond}, Metrics: &lang.Metrics{
		Latency: selector(t, s.latency), Events: selector(t, s.events),
		Backlog: selector(t, s.backlog), Failures: selector(t, s.failures),
		Unit: time.Second, Statistic: s.statistic, Window: s.window,
	}}
	if s.slo > 0 {
		topology.SLO.Latency = s.slo
	}
	if s.mean {
		topology.SLO.Percentile = lang.Mean
	}
	return topology
}

func selector(t *testing.T, text string) lang.Selector {
	if text == "" {
		return lang.Selector{}
	}
	parsed, err := lang.ParseSelector(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func serve(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/metrics"
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err != nil && len(phrases) == 0 {
		t.Errorf("got error %v", err)
	}
	for _, phrase := range phrases {
		if err == nil || strings.Count(err.Error(), phrase) != 1 {
			t.Errorf("got error %v, want one that says %q once", err, phrase)
		}
	}
}

// buckets is a histogram with cumulative counts at 100 ms, 200 ms and +Inf.
func buckets(stage string, fast, slow, all int) string {
	return fmt.Sprintf(`lat_bucket{stage=%[1]q,le="0.1"} %[2]d
lat_bucket{stage=%[1]q,le="0.2"} %[3]d
lat_bucket{stage=%[1]q,le="+Inf"} %[4]d
lat_count{stage=%[1]q} %[4]d
`, stage, fast, slow, all)
}

// quantiles is a summary as Flink writes one: with trailing commas and no sum.
func quantiles(task, p90 string, count int) string {
	return fmt.Sprintf(`lat{task=%[1]q,quantile="0.5",} 0.001
lat{task=%[1]q,quantile="0.9",} %[2]s
lat_count{task=%[1]q,} %[3]d
`, task, p90, count)
}

// none and some are the ends of an interval of 10 events a second with a p90 of 150 ms.
var none, some = buckets("a", 0, 0, 0), buckets("a", 80, 100, 100)
