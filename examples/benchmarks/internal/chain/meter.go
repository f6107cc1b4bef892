package chain

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// The series that a [Meter] serves.
const (
	LatencySeries = "chain_latency_seconds"
	OfferedSeries = "chain_offered_events_total"
)

// Meter serves a chain's events to Prometheus. A nil one counts nothing.
type Meter struct {
	events int // in a batch
	bounds []time.Duration

	mu      sync.Mutex
	offered int
	counts  []int // one for each bound, and one for the rest
	total   time.Duration
}

// NewMeter has buckets as an engineer would choose them, with a bound at the SLO.
func NewMeter(eventsABatch int, slo time.Duration) *Meter {
	m := &Meter{events: eventsABatch}
	for _, share := range []float64{0.01, 0.025, 0.05, 0.1, 0.175, 0.25, 0.375, 0.5, 0.75, 1, 1.5, 2.5, 5, 10, 25, 50, 150} {
		m.bounds = append(m.bounds, time.Duration(share*float64(slo)).Round(time.Microsecond))
	}
	m.counts = make([]int, len(m.bounds)+1)
	return m
}

func (m *Meter) offer() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.offered += m.events
}

func (m *Meter) observe(latency time.Duration) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	bucket, _ := slices.BinarySearch(m.bounds, latency)
	m.counts[bucket] += m.events
	m.total += latency
}

func (m *Meter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = w.Write(m.page()) // a scraper that has left needs no answer
}

func (m *Meter) page() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	page := fmt.Appendf(nil, "# TYPE %s counter\n%[1]s %d\n# TYPE %s histogram\n", OfferedSeries, m.offered, LatencySeries)
	under := 0
	for i, count := range m.counts {
		bound := "+Inf"
		if i < len(m.bounds) {
			bound = fmt.Sprint(m.bounds[i].Seconds())
		}
		under += count
		page = fmt.Appendf(page, "%s_bucket{le=%q} %d\n", LatencySeries, bound, under)
	}
	return fmt.Appendf(page, "%s_sum %g\n%[1]s_count %[3]d\n", LatencySeries, m.total.Seconds()*float64(m.events), under)
}
