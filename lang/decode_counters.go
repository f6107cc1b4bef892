package lang

import (
	"cmp"
	"time"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

var asPoll = asDuration.Where(func(d time.Duration) bool { return d >= 10*time.Millisecond }, `it must be at least "10ms"`)

// checkCounters is for a metrics block with produced or consumed.
func checkCounters(b *schema.Block, m *Metrics) {
	b.Needs("produced", "consumed")
	b.Needs("consumed", "produced")
	for _, name := range []string{"latency", "latency_query", "events", "rate_query", "backlog", "unit", "statistic", "window"} {
		b.Exclusive("produced", name)
	}
	b.Exclusive("prometheus", "poll")
	if b.Valid("produced") && b.Valid("consumed") && m.Produced.String() == m.Consumed.String() {
		b.Reject("consumed", "One counter twice", "No event would ever seem to wait. Name the counter of events that are done with.")
	}
}

// settlePoll chooses how often counters are read, and refuses an SLO that they
// cannot show. The SLO is 0 if it is in doubt.
func settlePoll(b *schema.Block, m *Metrics, slo time.Duration) {
	if m.Prometheus == "" {
		m.Poll = cmp.Or(m.Poll, defaultPoll(slo))
	}
	finest := FinestSLO(max(m.Poll, m.CommitInterval))
	if slo == 0 || slo >= finest || !b.Sure("poll") {
		return
	}
	const summary, cause = "SLO is finer than the signal", "so they cannot show whether events wait under %s. Set the SLO's latency to %s or more, or "
	if slo < FinestSLO(m.CommitInterval) {
		at := "commit_interval"
		if m.Kafka != nil {
			at = "kafka"
		}
		b.Reject(at, summary, "Offsets are committed every %s, "+cause+"have the consumer commit every %s or less and set commit_interval to match.",
			m.CommitInterval, slo, finest, slo/2)
		return
	}
	b.Reject("poll", summary, "The counters are read every %s, "+cause+"set poll to %s or less.", m.Poll, slo, finest, slo/2)
}
