package week

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// nearPeak is the share of the highest total use from which a minute is near the peak.
const nearPeak = 0.9

// Outcome is how some limits fared in the rerun.
type Outcome struct {
	Missed   int
	NearPeak []float64 // the latencies of the minutes near the peak, in milliseconds
}

// Rerun runs the week again, gaps and all. It stops once more than giveUpAfter
// minutes have missed.
func (w *Week) Rerun(ctx context.Context, limits Limits, giveUpAfter int) (o Outcome, _ error) {
	run, err := w.Start(ctx, limits)
	if err != nil {
		return o, err
	}
	var uses, latencies []float64
	for len(uses) < w.Minutes() && o.Missed <= giveUpAfter {
		seen, err := run.Step(ctx)
		if err != nil {
			return o, err
		}
		if seen.Missed {
			o.Missed++
		}
		uses, latencies = append(uses, floats.Sum(seen.Use)), append(latencies, seen.Latency)
	}
	highest := slices.Max(uses)
	for minute, use := range uses {
		if use >= nearPeak*highest {
			o.NearPeak = append(o.NearPeak, latencies[minute])
		}
	}
	return o, nil
}
