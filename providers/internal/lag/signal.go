// Package lag works out how long events wait from two counters: the wait of the
// nth is the time from when n were produced to when n were consumed.
//
// Counters cannot show all that befalls a queue. Where there is doubt, a miss of
// the SLO still stands, but nothing is said to have met it.
package lag

import (
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Signal says what the counters are to show, and how finely they can.
type Signal struct {
	SLO   lang.SLO
	Step  time.Duration // between samples
	Trail time.Duration // how long the count of what was consumed may trail the truth
}

// SignalOf is that of a topology whose counters vrb polls.
func SignalOf(topology lang.Topology) Signal {
	return Signal{SLO: topology.SLO, Step: topology.Metrics.Poll, Trail: topology.Metrics.CommitInterval}
}

// grain is how often the counters move at best, and so how much of a wait they may hide.
func (s Signal) grain() time.Duration { return max(s.Step, s.Trail) }

// longestGap is the most between two samples that still shows the SLO: half of
// it, and some more for a sample that is late.
func (s Signal) longestGap() time.Duration { return s.SLO.Latency * 3 / 4 }

// staleAfter is the age at which a sample no longer speaks for the present.
func (s Signal) staleAfter() time.Duration { return max(s.Step*5/2, min(s.longestGap(), time.Minute)) }

// tail is the share of events that the SLO lets be late.
func (s Signal) tail() float64 {
	if s.SLO.Percentile == lang.Mean {
		return 0.05
	}
	return 1 - float64(s.SLO.Percentile)/100
}
