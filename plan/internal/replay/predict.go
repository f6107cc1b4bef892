package replay

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Prediction is the latency to expect near the peak. Nine intervals in ten should fall between Low and High.
type Prediction struct{ Low, Median, High record.Milliseconds }

// Predict goes by the intervals in which the workers together want nearly the
// most that the limits keep up with. It reports false if there is none.
func (r *Replay) Predict(limits []lang.Millicores) (Prediction, bool) {
	const near = 0.9
	run := r.newRun(floatsOf(limits))
	var held []*interval
	var peak float32
	for t := range r.intervals {
		in := &r.intervals[t]
		if _, keptUp := run.follow(in); keptUp && !in.idle() && in.demand >= near*peak {
			held, peak = append(held, in), max(peak, in.demand)
		}
	}
	var lows, medians, highs []float64
	for i := len(held) - 1; i >= 0 && held[i].demand > 0; i -= len(held)/sampled + 1 {
		if in := held[i]; in.demand >= near*peak {
			low, middle, high := r.latencyUnder(in, run.limits)
			lows, medians, highs = append(lows, low), append(medians, middle), append(highs, high)
		}
	}
	if len(medians) == 0 {
		return Prediction{}, false
	}
	return Prediction{Low: quantile(lows, 0.05), Median: quantile(medians, 0.5), High: quantile(highs, 0.95)}, true
}

// latencyUnder is in seconds. Under the recorded limits it is the recorded latency.
func (r *Replay) latencyUnder(in *interval, limits []float64) (low, middle, high float64) {
	const lumpDoubt, chance = 2, 1.1 // factors
	var all waits
	same := in.latency.Known
	for w := range in.samples {
		s := &in.samples[w]
		all.add(s.meanWait(max(limits[w], float64(s.demand)*1.01+1)), limits[w])
		same = same && limits[w] == float64(s.limit) && s.growth == 1
	}
	if same {
		return in.waited(), in.waited(), in.waited()
	}
	free, tail, headStart := r.free(in), r.tail(), r.tuned.Replay.HeadStart
	return free/chance + all.delay(tail/lumpDoubt, headStart), free + all.delay(tail, headStart), free*chance + all.delay(tail*math.Sqrt(lumpDoubt), 0)
}

func quantile(seconds []float64, p float64) record.Milliseconds {
	slices.Sort(seconds)
	return record.Milliseconds(1000 * seconds[int(p*float64(len(seconds)))])
}
