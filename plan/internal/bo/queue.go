package bo

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/history"
	"github.com/vrebalance/vrb/state/record"
)

// queue predicts the wait that no steady state shows, by treating the events
// that a worker has not kept up with as a fluid.
type queue struct {
	window record.Milliseconds
	rank   float64 // of the event that the SLO judges, from the quickest at 0 to the slowest at 1
	give   float64
	// age is how long the oldest event has waited when the interval begins.
	age record.Milliseconds
	// brimming is the latency of a saturated worker that left no queue, if one just did.
	brimming record.Milliseconds
	// costs multiply each worker's fitted demand, which no saturated interval had a part in.
	costs []float64
}

// emptyQueue is for an interval that begins with nothing waiting.
func (m *Model) emptyQueue() queue {
	r := m.record
	q := queue{
		window: record.MillisecondsOf(max(r.Newest().Window, time.Second)),
		rank:   float64(r.SLO.Percentile) / 100,
		give:   r.Tuning.Prediction.Give,
		costs:  slices.Repeat([]float64{1}, len(r.Workers)),
	}
	if r.SLO.Percentile == lang.Mean {
		q.rank = 0.5
	}
	return q
}

// leftQueue is what the newest interval leaves to the next.
func (m *Model) leftQueue() queue {
	const leastServed = 0.1 // keeps a cost finite
	r, q := m.record, m.emptyQueue()
	newest, served := r.Newest(), 1.0
	if newest.Condition != history.Saturated && newest.Condition != history.Backlogged {
		return q
	}
	if age := queueAge(newest); age > r.Target() && newest.Verdict != record.Met {
		// A worker with a queue already works in its largest batches.
		q.age, q.give = age, 0
		if n := len(r.Recent); n > 1 {
			served = max(1-float64((age-queueAge(r.Recent[n-2]))/q.window), leastServed)
		}
	} else {
		q.brimming = newest.Latency.Value
	}
	for w, sample := range newest.Workers {
		if history.IsSaturated(sample) && sample.Usage.Value > 0 && newest.Rate.Value > 0 {
			q.costs[w] = float64(sample.Usage.Value/m.demands[w].At(newest.Rate.Value).Value) / served
		}
	}
	return q
}

// queueAge goes by the latency where no gauge says.
func queueAge(in history.Interval) record.Milliseconds {
	if queued, known := in.Queued(); known {
		return record.MillisecondsOf(queued)
	}
	return in.Latency.Value
}

// wait is what the queue adds to the latency, given the busiest worker's demand
// over its limit. Each event waits longer than the one before, or less long.
func (q queue) wait(utilisation float64) record.Milliseconds {
	utilisation /= 1 + q.give
	delivered := min(float64(q.window)/utilisation, float64(q.age+q.window)) // as the time that they took to arrive
	if utilisation > 1 {
		return q.age + record.Milliseconds(q.rank*delivered*(utilisation-1))
	}
	return max(q.age-record.Milliseconds((1-q.rank)*delivered*(1-utilisation)), 0)
}
