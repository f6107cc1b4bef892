package prometheus

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
)

func TestLabelsThatBothCountersShareNameAPartition(t *testing.T) {
	produced := []model.LabelSet{
		{"__name__": "n", "stage": "in", "instance": "a", "topic": "t", "partition": "0", "zone": "z"},
		{"__name__": "n", "stage": "in", "instance": "a", "topic": "t", "partition": "1"},
	}
	consumed := []model.LabelSet{{"__name__": "n", "stage": "out", "instance": "b", "topic": "t", "partition": "1", "zone": "z", "group": "g"}}
	if got := partitioningOf(produced, consumed).of(consumed[0]); got != `{partition="1", topic="t"}` {
		t.Errorf("got %s", got)
	}
}

func countersTopology(t *testing.T, metrics lang.Metrics) lang.Topology {
	metrics.Produced, metrics.Consumed = selector(t, "in_total"), selector(t, "out_total")
	return lang.Topology{Name: "etl", SLO: lang.SLO{Percentile: 95, Latency: time.Minute}, Metrics: &metrics}
}

func TestAScrapedCounterThatIsMissingIsNamed(t *testing.T) {
	for page, says := range map[string]string{
		"in_total 1\nout_totl 1\n":   "consumed = out_total: no such series; on offer: out_totl",
		"in_total 1\nout_total -1\n": "consumed = out_total: rejected out_total, which reads -1",
	} {
		meter, err := NewCounterMeter(countersTopology(t, lang.Metrics{Scrape: []string{serve(t, answer(200, page))}, Poll: time.Hour}))
		if err != nil {
			t.Fatal(err)
		}
		_, err = meter.Measure(t.Context())
		meter.Close()
		wantError(t, err, says)
	}
}

// Two replicas share the consuming of 100 events a second, 20 s after they
// came. Each target is scraped at a time of its own, and the second dies.
func TestCountersAreReplayedFromTheirSamples(t *testing.T) {
	const began, died = 10_000, 10_000 + 90*60
	handler := func(w http.ResponseWriter, r *http.Request) {
		name, window, _ := strings.Cut(strings.TrimSuffix(r.FormValue("query"), "]"), "[")
		length, _ := model.ParseDuration(window)
		end, _ := strconv.Atoi(r.FormValue("time"))
		series := func(instance string, phase, until, rate, delay int) string {
			var points []string
			for at := end - int(time.Duration(length).Seconds()); at <= min(end, until); at++ {
				if at%15 == phase {
					points = append(points, fmt.Sprintf(`[%d,"%d"]`, at, rate*(at-delay)))
				}
			}
			return fmt.Sprintf(`{"metric":{"instance":%q},"values":[%s]}`, instance, strings.Join(points, ","))
		}
		result := series("producer", 3, end, 100, 0)
		if name == "out_total" {
			result = series("a", 7, end, 50, 20) + "," + series("b", 5, died, 50, 20)
		}
		fmt.Fprintf(w, `{"status":"success","data":{"resultType":"matrix","result":[%s]}}`, result)
	}
	archive, err := NewArchive(countersTopology(t, lang.Metrics{Prometheus: serve(t, handler)}))
	if err != nil {
		t.Fatal(err)
	}
	recalled, err := archive.Recall(t.Context(), providers.Question{Stretch: providers.Stretch{Start: time.Unix(began, 0), Interval: time.Minute, Count: 100}})
	for _, doubt := range recalled.Doubts {
		err = errors.Join(err, doubt.Err)
	}
	wantError(t, err, "went back")
	for i, o := range recalled.Observations {
		if i >= 90 && o.Verdict(archive.slo.SLO).Met().Value {
			t.Errorf("minute %d met the SLO with a replica gone: %+v", i, o.Traffic)
		}
		if i == 59 || i >= 89 { // whose last samples have none after them to go by
			continue
		}
		if diff := cmp.Diff(figures{Rate: "100", Latency: "20000", Backlog: "1600"}, figuresOf(o.Traffic)); diff != "" {
			t.Errorf("minute %d:\n%s", i, diff)
		}
	}
}
