// Package weigh turns the priorities and the use of one node's workers into CPU weights.
//
// Priorities are spread from the default weight up. None goes below it, or any
// busy neighbour that vrb does not manage would starve it. Use moves a worker
// only within its priority's band, so no flood reaches the next.
package weigh

import (
	"math"
	"slices"

	"github.com/vrebalance/vrb/state/record"
)

const (
	// A weight doubles for each useFactor times the use. On a crowded node use
	// follows weight, so a weight in proportion to use would justify itself.
	useFactor = 4
	// slack is how far use must fall back before a step is undone.
	slack = 1.6
	// leastUse keeps the noise of a worker that idles from counting.
	leastUse record.Usage = 25
)

// Claim is one worker.
type Claim struct {
	Priority int
	Use      record.Maybe[record.Usage]
	Current  record.Weight
}

// Share is what a claim gets.
type Share struct {
	Weight record.Weight
	Rank   Rank
	ByUse  bool // it is not the weight that its priority alone would give
}

// Rank is where a priority stands among those of its node, in words.
type Rank string

// The ranks.
const (
	Lowest  Rank = "the lowest"
	Middle  Rank = "neither the highest nor the lowest"
	Highest Rank = "the highest"
)

// Divide gives a share for each claim, or nil if they all have one priority.
func Divide(claims []Claim) []Share {
	priorities := make([]int, len(claims))
	for i, c := range claims {
		priorities[i] = c.Priority
	}
	slices.Sort(priorities)
	if priorities = slices.Compact(priorities); len(priorities) < 2 {
		return nil
	}
	bands := map[int]*band{}
	for i, priority := range priorities {
		bands[priority] = newBand(i, len(priorities))
	}
	for _, c := range claims {
		bands[c.Priority].admit(c)
	}
	shares := make([]Share, len(claims))
	for i, c := range claims {
		shares[i] = bands[c.Priority].share(c)
	}
	return shares
}

// band is the weights of one priority. The lowest counts up from its least busy
// worker and the others down from their busiest, so that workers of like use
// stay at the very ends.
type band struct {
	rank        Rank
	anchor      record.Weight
	steps       int // the most doublings or halvings of the anchor
	least, most record.Usage
}

func newBand(place, of int) *band {
	spread := float64(record.DefaultWeight) * math.Pow(float64(record.MostWeight/record.DefaultWeight), float64(place)/float64(of-1))
	b := &band{
		rank:   Middle,
		anchor: min(max(record.Weight(math.Round(spread)), record.DefaultWeight+record.Weight(place)), record.MostWeight),
		steps:  max(3-of, 0), // more priorities need the room between them
		least:  math.MaxFloat64,
	}
	switch place {
	case 0:
		b.rank = Lowest
	case of - 1:
		b.rank = Highest
	}
	return b
}

func (b *band) admit(c Claim) {
	if use := max(c.Use.Value, leastUse); c.Use.Known {
		b.least, b.most = min(b.least, use), max(b.most, use)
	}
}

// share keeps the current weight if the claim's use could have led to it.
func (b *band) share(c Claim) Share {
	due, tolerated := 0, b.steps
	if use := max(c.Use.Value, leastUse); c.Use.Known {
		distance := b.most / use
		if b.rank == Lowest {
			distance = use / b.least
		}
		due, tolerated = b.stepsFor(distance), b.stepsFor(slack*distance)
	}
	weight := b.after(due)
	for steps := due; steps <= tolerated; steps++ {
		if b.after(steps) == c.Current {
			weight = c.Current
		}
	}
	return Share{Weight: weight, Rank: b.rank, ByUse: weight != b.anchor}
}

func (b *band) stepsFor(distance record.Usage) (steps int) {
	for ; distance >= useFactor && steps < b.steps; steps++ {
		distance /= useFactor
	}
	return steps
}

func (b *band) after(steps int) record.Weight {
	if b.rank == Lowest {
		return b.anchor << steps
	}
	return b.anchor >> steps
}
