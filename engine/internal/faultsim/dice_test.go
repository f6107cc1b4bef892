package faultsim

import (
	"hash/fnv"
	"math/rand/v2"
	"time"
)

// dice are a seeded stream, for what happens in a fixed order.
type dice struct{ *rand.Rand }

func newDice(seed uint64, purpose string) dice {
	return dice{rand.New(rand.NewPCG(seed, hashOf(purpose)))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

// between includes both ends.
func between[T ~int | ~int64](d dice, least, most T) T {
	return least + T(d.Int64N(int64(most-least)+1))
}

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// scatter is a number below 1 for calls that are made side by side, which would
// roll dice in no fixed order.
func scatter(at time.Duration, call string) float64 {
	return float64(rand.NewPCG(uint64(at), hashOf(call)).Uint64()>>11) / (1 << 53)
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}
