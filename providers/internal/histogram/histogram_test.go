package histogram

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var inf = math.Inf(1)

func TestQuantile(t *testing.T) {
	buckets := Buckets{{10, 40}, {20, 40}, {100, 70}, {inf, 100}}
	for q, want := range map[float64]Estimate{
		0.2:  {Value: 5},
		0.4:  {Value: 10},
		0.55: {Value: 60},
		0.7:  {Value: 100},
		0.99: {Value: 100, AtLeast: true},
	} {
		got, ok := buckets.Quantile(q, 20)
		if !ok || got.AtLeast != want.AtLeast || math.Abs(got.Value-want.Value) > 1e-9 {
			t.Errorf("Quantile(%v) = %+v, %v; want %+v", q, got, ok, want)
		}
	}
}

func TestNoEventsHaveNoQuantile(t *testing.T) {
	for _, empty := range []Buckets{nil, {{1, 0}, {inf, 0}}} {
		if got, ok := empty.Quantile(0.5, 1); ok {
			t.Errorf("%v gave %+v", empty, got)
		}
	}
}

func TestSinceRefusesARestart(t *testing.T) {
	earlier := Buckets{{1, 5}, {inf, 10}}
	for name, later := range map[string]Buckets{
		"the total fell":  {{1, 5}, {inf, 9}},
		"one bucket fell": {{1, 4}, {inf, 50}},
		"a bound moved":   {{2, 6}, {inf, 11}},
		"a bound came":    {{1, 6}, {2, 6}, {inf, 11}},
	} {
		if gained, ok := later.Since(earlier); ok {
			t.Errorf("%s: gained %v", name, gained)
		}
	}
}

func TestSumKeepsTheCommonBounds(t *testing.T) {
	got := Sum(Buckets{{1, 1}, {2, 2}, {inf, 3}}, Buckets{{2, 10}, {5, 20}, {inf, 30}})
	if want := (Buckets{{2, 12}, {inf, 33}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func bucketsOf(events []float64) Buckets {
	buckets := Buckets{{UpperBound: 10}, {UpperBound: 20}, {UpperBound: 30}, {UpperBound: inf}}
	for i := range buckets {
		for _, event := range events {
			if event <= buckets[i].UpperBound {
				buckets[i].Count++
			}
		}
	}
	return buckets
}

func TestEstimateSharesABucketWithTheTrueQuantile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := rapid.SliceOfN(rapid.Float64Range(0.1, 40), 1, 50)
		before, events := draw.Draw(t, "before"), draw.Draw(t, "events")
		q := float64(rapid.IntRange(1, 128).Draw(t, "q")) / 128

		gained, _ := Sum(bucketsOf(before), bucketsOf(events)).Since(bucketsOf(before))
		got, ok := gained.Quantile(q, 20)

		slices.Sort(events)
		exact := events[int(math.Ceil(q*float64(len(events))))-1]
		upper := math.Ceil(exact/10) * 10
		if !ok || got.AtLeast != (exact > 30) || got.Value < upper-10 || got.Value > upper {
			t.Fatalf("estimated %+v, %v for %v", got, ok, exact)
		}
	})
}

func TestAGuessNeverDecidesTheVerdict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.Map(rapid.IntRange(1, 40), func(n int) float64 { return float64(n) })
		events, target := rapid.SliceOfN(whole, 1, 100).Draw(t, "events"), whole.Draw(t, "target")
		percent := rapid.IntRange(1, 99).Draw(t, "percent")
		slices.Sort(events)
		exact := events[(percent*len(events)+99)/100-1]

		got, _ := bucketsOf(events).Quantile(float64(percent)/100, target)
		if got.AtLeast && exact <= got.Value || !got.AtLeast && (got.Value > target) != (exact > target) {
			t.Fatalf("estimated %+v for %v", got, exact)
		}
		inTime, _ := slices.BinarySearch(events, target+0.5)
		got, _ = bucketsOf(events).Split(Bucket{target, float64(inTime)}).Quantile(float64(percent)/100, target)
		if missed := got.Value > target || got.AtLeast && got.Value == target; missed != (exact > target) || got.AtLeast && !missed {
			t.Fatalf("with a bound at the target, estimated %+v for %v", got, exact)
		}
	})
}
