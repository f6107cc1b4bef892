package trial

import (
	"slices"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
)

// Tally is what is kept of one topology's run. Its counts are of intervals.
type Tally struct {
	Missed   int
	Resized  int       // some limit differed from the interval before
	Allotted float64   // the sum of the CPU charged in each interval
	Loads    []float64 // in each interval
	// Widths has high over low for each interval with a latency and a predicted
	// range for it, and Covered counts those within the range.
	Widths  []float64
	Covered int

	intervals []plant.Interval // unless it came from the cache
}

func tallyOf(flow *plant.Flow) Tally {
	const leastLow = 0.001 // milliseconds, which keeps a width finite
	t := Tally{intervals: flow.Intervals}
	for i, interval := range flow.Intervals {
		t.Allotted += interval.CPU()
		t.Loads = append(t.Loads, interval.Load)
		if interval.Missed {
			t.Missed++
		}
		if i > 0 && !slices.EqualFunc(interval.Workers, flow.Intervals[i-1].Workers, sameLimit) {
			t.Resized++
		}
		if low, high, got := interval.Outlook.PredictedLow, interval.Outlook.PredictedHigh, interval.Latency; low.Known && high.Known && got.Known {
			t.Widths = append(t.Widths, float64(high.Value/max(low.Value, leastLow)))
			if low.Value <= got.Value && got.Value <= high.Value {
				t.Covered++
			}
		}
	}
	return t
}

func sameLimit(a, b plant.Worker) bool { return a.Limit == b.Limit }
