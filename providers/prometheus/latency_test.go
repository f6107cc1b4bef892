package prometheus

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
)

func TestHistograms(t *testing.T) {
	tell(t, map[string]story{
		"the first scrape only starts the count": {pages: [][]string{{some}}},
		"only the interval counts": {
			pages: [][]string{{buckets("a", 0, 0, 9000), buckets("a", 80, 100, 9100)}},
			want:  figures{Rate: "10", Latency: "150"},
		},
		"series and endpoints are summed before the quantile": {
			pages: [][]string{
				{none + buckets("b", 0, 0, 0), buckets("a", 50, 50, 50) + buckets("b", 30, 30, 30)},
				{none, buckets("a", 0, 20, 20)},
			},
			want: figures{Rate: "10", Latency: "150"},
		},
		"labels and the buckets' name select": {
			latency: `lat_bucket{stage="a"}`,
			pages:   [][]string{{none + buckets("b", 0, 0, 0), some + buckets("b", 0, 0, 500)}},
			want:    figures{Rate: "10", Latency: "150"},
		},
		"beyond the last bound is a lower bound": {
			pages: [][]string{{none, buckets("a", 10, 70, 100)}},
			want:  figures{Rate: "10", Latency: "at least 200"},
		},
		"no events is a true zero": {pages: [][]string{{some, some}}, want: figures{Rate: "0"}},
		"events arrive but none finishes": {
			events: "in", pages: [][]string{{some + "in 0", some + "in 50"}},
			want: figures{Rate: "5"}, problem: []string{"no event finished"},
		},
		"a bound may be spelt two ways": {
			slo:   time.Second,
			pages: [][]string{{`lat_bucket{le="1"} 0` + "\nlat_count 0", `lat_bucket{le="1.0"} 10` + "\nlat_count 10"}},
			want:  figures{Rate: "1", Latency: "900"},
		},
		"bounds with nothing in common": {
			pages: [][]string{{none, some}, {`lat_bucket{le="1"} 0` + "\nlat_count 0", `lat_bucket{le="1"} 10` + "\nlat_count 10"}},
			want:  figures{Rate: "11"}, problem: []string{"no bucket bound in common"},
		},
		"a native histogram shows no buckets": {
			pages: [][]string{{`lat_bucket{le="+Inf"} 0`, `lat_bucket{le="+Inf"} 10`}},
			want:  figures{Rate: "1"}, problem: []string{"native histogram", "classic buckets"},
		},
		"a bound that is no number": {pages: [][]string{{`lat_bucket{le="fast"} 0`}}, problem: []string{`le="fast"`}},
		"a histogram beside a summary": {
			pages: [][]string{{none}, {quantiles("0", "1", 0)}}, problem: []string{"both a histogram and a summary"},
		},
	})
}

func TestMeans(t *testing.T) {
	totals := [][]string{{"lat_sum 500\nlat_count 100", "lat_sum 508\nlat_count 200"}}
	tell(t, map[string]story{
		"from sum and count":   {mean: true, pages: totals, want: figures{Rate: "10", Latency: "80"}},
		"never for percentile": {pages: totals, want: figures{Rate: "10"}, problem: []string{"a mean but no p90"}},
		"without a sum":        {mean: true, pages: [][]string{{none, some}}, want: figures{Rate: "10"}, problem: []string{"_sum"}},
		"a sum of NaN": {
			mean: true, pages: [][]string{{"lat_sum 0\nlat_count 0", "lat_sum NaN\nlat_count 10"}},
			want: figures{Rate: "1"}, problem: []string{"rejected the mean"},
		},
	})
}

func TestSummaries(t *testing.T) {
	start, next := quantiles("0", "0.01", 0), quantiles("0", "0.4", 10)
	tell(t, map[string]story{
		"the worst series that has data": {
			pages: [][]string{{start, quantiles("0", "0.1", 10) + quantiles("1", "NaN", 0)}, {start, next}},
			want:  figures{Rate: "2", Latency: "400 over 10m0s"},
		},
		"a stated window": {
			window: 5 * time.Minute, pages: [][]string{{start, next}}, want: figures{Rate: "1", Latency: "400 over 5m0s"},
		},
		"a window within the interval": {
			window: time.Second, pages: [][]string{{start, next}}, want: figures{Rate: "1", Latency: "400"},
		},
		"a selector that names the quantile": {
			latency: `lat{quantile="0.9"}`, pages: [][]string{{start, next}}, want: figures{Rate: "1", Latency: "400 over 10m0s"},
		},
		"idle and NaN":   {pages: [][]string{{next, quantiles("0", "NaN", 10)}}, want: figures{Rate: "0"}},
		"idle and stale": {pages: [][]string{{next, next}}, want: figures{Rate: "0"}},
		"stalled and stale": {
			events: "in", pages: [][]string{{next + "in 0", next + "in 10"}},
			want: figures{Rate: "1"}, problem: []string{"no event finished"},
		},
		"another percentile": {
			pages: [][]string{{`lat{quantile="0.99"} 1` + "\nlat_count 1"}}, problem: []string{"no p90", "(p99)"},
		},
	})
}

func TestGauges(t *testing.T) {
	p90, mean := new(lang.Percentile(90)), new(lang.Mean)
	reads := func(value string) [][]string { return [][]string{{"in 0\nlat 0.15", "in 10\nlat " + value}} }
	rateOnly := figures{Rate: "1"}
	tell(t, map[string]story{
		"a percentile":    {events: "in", statistic: p90, pages: reads("0.16"), want: figures{Rate: "1", Latency: "160"}},
		"a mean":          {events: "in", statistic: mean, mean: true, pages: reads("0.08"), want: figures{Rate: "1", Latency: "80"}},
		"a mean as a p90": {events: "in", statistic: mean, pages: reads("0.08"), want: rateOnly, problem: []string{"holds the mean", "p90"}},
		"no statistic":    {events: "in", pages: reads("0.08"), want: rateOnly, problem: []string{"set statistic"}},
		"NaN":             {events: "in", statistic: p90, pages: reads("NaN"), want: rateOnly, problem: []string{"NaN"}},
		"infinite":        {events: "in", statistic: p90, pages: reads("+Inf"), want: rateOnly, problem: []string{"rejected lat", "+Inf"}},
		"negative":        {events: "in", statistic: p90, pages: reads("-1"), want: rateOnly, problem: []string{"rejected lat"}},
		"no events":       {statistic: p90, pages: reads("0.16"), want: figures{Latency: "160"}, problem: []string{"set events"}},
		"idle":            {events: "in", statistic: p90, pages: [][]string{{"in 5\nlat 1", "in 5\nlat 1"}}, want: figures{Rate: "0"}},
	})
}
