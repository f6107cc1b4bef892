//go:build real

package lagtest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

const counters = "produced = \"in_total\"\nconsumed = \"out_total\"\nfailures = \"dropped_total\"\n"

// pipeline has a busy partition that hardly waits, and a quiet one that does.
// Its producer and its consumer each serve their own counters.
func pipeline(t *testing.T) (producer, consumer *httptest.Server, slowest *truth) {
	var produced, consumed [2]atomic.Int64
	truths := [2]*truth{{}, {}}
	for i, c := range []struct {
		burst int
		each  time.Duration
	}{{3000, 0}, {80, 5 * time.Millisecond}} {
		queue := make(chan string, 1e5)
		inBursts(t, c.burst, time.Second, func(stamp string) { produced[i].Add(1); queue <- stamp })
		repeat(t, func(ctx context.Context) {
			select {
			case <-ctx.Done():
			case stamp := <-queue:
				time.Sleep(c.each)
				truths[i].finished(stamp)
				consumed[i].Add(1)
			}
		})
	}
	expose := func(format string, counts *[2]atomic.Int64) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, "dropped_total 0")
			for i := range counts {
				fmt.Fprintf(w, format, i, counts[i].Load())
			}
		}))
		t.Cleanup(server.Close)
		return server
	}
	return expose("in_total{partition=\"%d\"} %d\n", &produced), expose("out_total{group=\"etl\",partition=\"%d\"} %d\n", &consumed), truths[1]
}

func TestRealScrapedCounters(t *testing.T) {
	t.Parallel()
	producer, consumer, slowest := pipeline(t)
	m := open(t, slo, counters+fmt.Sprintf("scrape = [%q, %q]", producer.URL, consumer.URL))
	if got := m.agrees(slowest, interval); !got.Failures.Known {
		t.Errorf("got %+v, want failures", got)
	}
	m.doubts("connection refused", interval/2, consumer.Close)
}

func TestRealCountersInPrometheus(t *testing.T) {
	t.Parallel()
	const step = 150 * time.Millisecond
	producer, consumer, slowest := pipeline(t)
	port := freePort(t)
	scraping := fmt.Sprintf("scrape_configs: [{job_name: etl, scrape_interval: %s, static_configs: [{targets: [%q, %q]}]}]", step, producer.Listener.Addr(), consumer.Listener.Addr())
	serve(t, port, "prometheus", "--config.file="+write(t, "prometheus.yml", scraping), "--storage.tsdb.path="+t.TempDir(), "--web.listen-address=127.0.0.1:"+port)
	recall := func(slo string, from time.Time) (traffic record.Traffic, err error) {
		topology, wired := load(t, slo, counters+fmt.Sprintf("prometheus = \"http://127.0.0.1:%s\"", port))
		archive, err := wired.OpenArchive(topology)
		check(t, err)
		recalled, err := archive.Recall(t.Context(), providers.Question{Stretch: providers.Stretch{Start: from.Truncate(time.Millisecond), Interval: interval, Count: 1}})
		if len(recalled.Doubts) > 0 {
			err = recalled.Doubts[0].Err
		}
		return recalled.Observations[0].Traffic, err
	}
	eventually(t, "the first scrapes", func() bool {
		got, _ := recall(slo, time.Now().Add(-interval))
		return got.Backlog.Known
	})
	from := time.Now()
	slowest.p95()
	time.Sleep(interval)
	want := slowest.p95()
	consumer.Close()
	got, err := recall(slo, from)
	compare(t, got, err, want, step)

	if got, err := recall("200ms", from); got.Latency.Known != got.AtLeast || err == nil || !strings.Contains(err.Error(), "set its latency to 300ms or more") {
		t.Errorf("got %+v and %v for an SLO finer than the scrapes", got, err)
	}
	time.Sleep(interval / 2)
	if got, err := recall(slo, time.Now().Add(-interval)); got.Latency.Known || !got.Rate.Known || err == nil {
		t.Errorf("got %+v and %v for a consumer that is gone", got, err)
	}
}
