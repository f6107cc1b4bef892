package weigh

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/vrebalance/vrb/state/record"
)

func claim(priority int, use record.Usage, current record.Weight) Claim {
	return Claim{Priority: priority, Use: record.Maybe[record.Usage]{Value: use, Known: use > 0}, Current: current}
}

func weightsOf(claims []Claim) (weights []record.Weight) {
	for _, share := range Divide(claims) {
		weights = append(weights, share.Weight)
	}
	return weights
}

func TestWeights(t *testing.T) {
	type weights = []record.Weight
	for name, c := range map[string]struct {
		claims []Claim
		want   weights
	}{
		"one priority":        {[]Claim{claim(3, 10, 100), claim(3, 900, 100)}, nil},
		"nothing observed":    {[]Claim{claim(7, 0, 100), claim(-2, 0, 100)}, weights{10000, 100}},
		"three priorities":    {[]Claim{claim(0, 0, 100), claim(1, 0, 7), claim(50, 0, 100)}, weights{100, 1000, 10000}},
		"an even flood":       {[]Claim{claim(1, 50, 100), claim(0, 900, 100), claim(0, 700, 100)}, weights{10000, 100, 100}},
		"the highest by use":  {[]Claim{claim(1, 1000, 100), claim(1, 200, 100), claim(1, 30, 100), claim(0, 0, 100)}, weights{10000, 5000, 5000, 100}},
		"the lowest by use":   {[]Claim{claim(0, 9000, 100), claim(0, 200, 100), claim(0, 30, 100), claim(1, 0, 100)}, weights{200, 200, 100, 10000}},
		"idling is all alike": {[]Claim{claim(1, 20, 100), claim(1, 0.1, 100), claim(0, 0, 100)}, weights{10000, 10000, 100}},
		"near a step":         {[]Claim{claim(1, 390, 10000), claim(1, 100, 5000), claim(1, 100, 10000), claim(0, 0, 100)}, weights{10000, 5000, 10000, 100}},
		"use due to weight":   {[]Claim{claim(0, 400, 200), claim(0, 200, 100), claim(1, 0, 100)}, weights{100, 100, 10000}},
		"a gap in the record": {[]Claim{claim(1, 0, 5000), claim(0, 0, 5000)}, weights{5000, 100}},
	} {
		if got := weightsOf(c.claims); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNoUseOutweighsPriorityAndWeightsSettleAtOnce(t *testing.T) {
	claims := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Claim {
		return claim(rapid.IntRange(0, 40).Draw(t, "priority"), record.Usage(rapid.IntRange(0, 64_000).Draw(t, "use")),
			record.Weight(rapid.IntRange(0, 10_000).Draw(t, "weight")))
	}), 2, 60)
	rapid.Check(t, func(t *rapid.T) {
		claims := claims.Draw(t, "claims")
		weights := weightsOf(claims)
		for i, weight := range weights {
			claims[i].Current = weight
			for j, other := range weights {
				if (claims[i].Priority > claims[j].Priority && weight <= other) || weight < record.DefaultWeight || weight > record.MostWeight {
					t.Fatalf("the weights are %v", weights)
				}
			}
		}
		if again := weightsOf(claims); !slices.Equal(again, weights) {
			t.Fatalf("%v became %v", weights, again)
		}
	})
}
