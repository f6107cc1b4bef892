package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

// trial is one peer's turn at one scenario, from a cold start.
type trial struct {
	workload
	scenario scenario
	peer     peer
	round    int // from 1
}

// trials reverses the peers each round, so that a drift in the machine favours none.
func (o options) trials() (all []trial) {
	for _, s := range o.scenarios {
		w, peers := o.workload, slices.Clone(s.peers)
		w.length, w.interval = cmp.Or(w.length, s.length), cmp.Or(w.interval, s.interval)
		if o.peers != nil {
			peers = slices.Clone(o.peers)
		}
		for round := range cmp.Or(o.rounds, s.rounds) {
			for _, p := range peers {
				all = append(all, trial{w, s, p, round + 1})
			}
			slices.Reverse(peers)
			w.seed++
		}
	}
	return all
}

func (t trial) String() string { return fmt.Sprintf("%s-%s-%d", t.scenario.name, t.peer.name, t.round) }

func (t trial) load() chain.Rate {
	lowest, shape := t.rate/float64(t.batch), t.scenario.shape(t.length, t.seed)
	return func(at time.Duration) float64 {
		if at < t.warmUp {
			return lowest
		}
		return lowest * shape(at-t.warmUp)
	}
}
