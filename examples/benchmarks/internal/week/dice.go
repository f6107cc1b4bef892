package week

import (
	"math"
	"math/rand/v2"
)

type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// between is even in the logarithm, so small values are as likely as large ones.
func (d dice) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

// count includes both ends.
func (d dice) count(low, high int) int { return low + d.IntN(high-low+1) }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }
