package rig

import (
	"fmt"
	"slices"
	"time"
)

const (
	// Interval is how long one sample lasts.
	Interval = 2 * time.Second
	// SLOMs is the p95 that main.vrb.hcl asks for.
	SLOMs = 200

	window = 6 // samples judged together
)

// Sample is one interval's latency, and the limits at its end.
type Sample struct {
	P95Ms    float64
	Limits   Limits
	Enforced Limits
}

// Missed reports whether the interval broke the SLO.
func (s Sample) Missed() bool { return s.P95Ms > SLOMs }

// Stretch is samples in a row. It is judged by medians and shares, so that one
// stall of a shared machine decides nothing.
type Stretch []Sample

// Follow samples the pipeline until the last few samples satisfy done, and
// returns them with what came before.
func (p Pipeline) Follow(goal string, patience time.Duration, done func(Stretch) bool) (before, last Stretch) {
	p.t.Helper()
	all := p.SampleUntil(goal, patience, func(s Stretch) bool { return len(s) >= window && done(s.Last(window)) })
	return all[:len(all)-window], all.Last(window)
}

// SampleUntil takes samples until done is true of them all. It ends the test
// when patience runs out.
func (p Pipeline) SampleUntil(goal string, patience time.Duration, done func(Stretch) bool) (all Stretch) {
	p.t.Helper()
	p.t.Logf("waiting until %s", goal)
	ticker := time.NewTicker(Interval)
	defer ticker.Stop()
	for earlier := p.Latencies(); all.Duration() < patience; {
		<-ticker.C
		later := p.Latencies()
		s := Sample{later.P95MsSince(earlier), p.Limits(), p.Enforced()}
		earlier, all = later, append(all, s)
		p.t.Logf("%7v  p95 ≤ %4gms  %v, with loans %dm", all.Duration(), s.P95Ms, s.Limits, s.Enforced.Total())
		if done(all) {
			return all
		}
	}
	p.t.Fatalf("waited %v in vain until %s", patience, goal)
	return nil
}

// Last is the newest n samples, or all if there are fewer.
func (s Stretch) Last(n int) Stretch { return s[max(len(s)-n, 0):] }

// Duration is the time that the samples cover.
func (s Stretch) Duration() time.Duration { return time.Duration(len(s)) * Interval }

// Halves are the early samples and the late ones.
func (s Stretch) Halves() (early, late Stretch) { return s[:len(s)/2], s[len(s)/2:] }

// Misses counts the samples that broke the SLO.
func (s Stretch) Misses() (n int) {
	for _, sample := range s {
		if sample.Missed() {
			n++
		}
	}
	return n
}

// HoldsSLO forgives one miss in a window.
func (s Stretch) HoldsSLO() bool { return s.Misses() <= len(s)/window }

// CPU is the median of the total limit with its loans, in millicores.
func (s Stretch) CPU() float64 {
	return s.median(func(s Sample) float64 { return float64(s.Enforced.Total()) })
}

func (s Stretch) median(of func(Sample) float64) float64 {
	values := make([]float64, len(s))
	for i, sample := range s {
		values[i] = of(sample)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (s Stretch) String() string {
	return fmt.Sprintf("%gm, p95 ≤ %gms (medians), %d of %d intervals missed",
		s.CPU(), s.median(func(s Sample) float64 { return s.P95Ms }), s.Misses(), len(s))
}
