package chain

import (
	"crypto/sha256"
	"sync"
	"time"
)

// rounds are an amount of computation. Unlike a timed spin, it does not pass while a worker is throttled.
type rounds int

func compute(n rounds) {
	var block [512]byte
	for range n {
		sum := sha256.Sum256(block[:])
		copy(block[:], sum[:])
	}
}

const trialRounds = 1000

// trialTime is the best of many trials, each too short to be interrupted often.
// It is taken once, so that every chain of a run does the same work.
var trialTime = sync.OnceValue(func() time.Duration {
	best := time.Hour
	for range 300 {
		start := time.Now()
		compute(trialRounds)
		best = min(best, time.Since(start))
	}
	return best
})

func roundsIn(cpu time.Duration) rounds { return rounds(trialRounds * cpu / trialTime()) }
