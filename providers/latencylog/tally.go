package latencylog

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
	"github.com/vrebalance/vrb/state/record"
)

// bins are (0, 1ms], (1, 2ms], (2, 4ms] and so on to 65,536ms, and one beyond.
const bins = 18

// longest is the most that a line adds to a mean, which so stays finite.
const longest = 1e15

// tally counts the lines of one interval.
type tally struct {
	parser
	target  record.Milliseconds
	counts  [bins]float64
	inTime  float64 // at or under the target, which makes the verdict exact
	slowest record.Milliseconds
	events  float64
	sum     record.Milliseconds
	skipped float64
	problem error // with the first line skipped
}

func (t *tally) add(line []byte) {
	latency, err := t.parse(line)
	switch {
	case errors.Is(err, errNoEvent):
	case err != nil:
		if t.skipped++; t.problem == nil {
			t.problem = fmt.Errorf("skipped %.60q: %w", bytes.TrimSpace(line), err)
		}
	default:
		t.counts[binOf(latency)]++
		t.events++
		t.sum += min(latency, longest)
		t.slowest = max(t.slowest, latency)
		if latency <= t.target {
			t.inTime++
		}
	}
}

func binOf(latency record.Milliseconds) int {
	return int(min(math.Ceil(math.Log2(max(float64(latency), 1))), bins-1))
}

// isTrusted lets a stray line pass, but not so many that they could hide a tail.
func (t *tally) isTrusted() bool { return t.skipped <= t.events/100 }

func (t *tally) latency(percentile lang.Percentile) record.Traffic {
	if t.events == 0 {
		return record.Traffic{}
	}
	estimate := histogram.Estimate{Value: min(float64(t.sum)/t.events, longest)}
	if percentile != lang.Mean {
		inTime := histogram.Bucket{UpperBound: float64(t.target), Count: t.inTime}
		estimate, _ = t.buckets().Split(inTime).Quantile(float64(percentile)/100, inTime.UpperBound)
	}
	estimate.Value = min(estimate.Value, float64(t.slowest))
	return record.Traffic{
		Latency: record.Some(record.Milliseconds(estimate.Value)), AtLeast: estimate.AtLeast, Percentile: record.Some(percentile),
	}
}

func (t *tally) buckets() histogram.Buckets {
	buckets, total := make(histogram.Buckets, bins), 0.0
	for i, count := range t.counts {
		total += count
		buckets[i] = histogram.Bucket{UpperBound: math.Ldexp(1, i), Count: total}
	}
	buckets[bins-1].UpperBound = math.Inf(1)
	return buckets
}
