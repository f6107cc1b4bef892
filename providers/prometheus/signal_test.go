package prometheus

import "testing"

func TestLoad(t *testing.T) {
	tell(t, map[string]story{
		"events, backlog and failures stand beside the latency": {
			events: "in", backlog: "lag", failures: "lost",
			pages: [][]string{{
				none + "# TYPE in gauge\nin 7\nlost 0\nlag 1",
				some + "# TYPE in gauge\nin 10007\nlost 4000\n" + `lag{p="0"} 30` + "\n" + `lag{p="1"} 12`,
			}},
			want: figures{Rate: "1000", Latency: "150", Backlog: "42", Failures: "400"},
		},
		"a counter of NaN": {
			events: "in", pages: [][]string{{none + "in 0", some + "in NaN"}},
			want: figures{Latency: "150"}, problem: []string{"rejected in"},
		},
	})
}

func TestSeriesThatComeAndGo(t *testing.T) {
	idle, busy := buckets("b", 5, 5, 5), buckets("b", 9000, 9000, 9000)
	whole := figures{Rate: "10", Latency: "150"}
	tell(t, map[string]story{
		"a reset": {pages: [][]string{{busy + none, idle + some}}, problem: []string{`lat{stage="b"} was reset`}},
		"a restart that the counts hide": {
			pages:   [][]string{{none + processStart + " 1000", some + processStart + " 1500"}},
			problem: []string{"restarted"},
		},
		"a start time that wavers":   {pages: [][]string{{none + processStart + " 1000", some + processStart + " 1001"}}, want: whole},
		"the interval after a reset": {pages: [][]string{{some, none, some}}, want: whole},
		"a new series counts from 0": {pages: [][]string{{idle, idle + some}}, want: whole},
		"the first series does not":  {pages: [][]string{{"", busy}}, problem: []string{"just appeared"}},
		"nor does one that returns":  {pages: [][]string{{none + busy, none, some + busy}}, problem: []string{"just appeared"}},
		"an idle series may expire":  {pages: [][]string{{none + idle, none + idle, some}}, want: whole},
		"a busy one may not":         {pages: [][]string{{none + idle, none + busy, some}}, problem: []string{"vanished"}},
	})
}

func TestEndpointsThatFail(t *testing.T) {
	tell(t, map[string]story{
		"one of two is not a smaller rate": {pages: [][]string{{none, some}, {none, down}}, problem: []string{"503"}},
		"nor is one that never answered":   {pages: [][]string{{none, some}, {down, down}}, problem: []string{"503"}},
		"its return is not a burst":        {pages: [][]string{{none, none, some}, {none, down, some}}, problem: []string{"before this one failed"}},
		"then it counts again":             {pages: [][]string{{down, none, some}}, want: figures{Rate: "10", Latency: "150"}},
		"it spoils only what it supplies": {
			events: "in", pages: [][]string{{none, some}, {"in 0", down}},
			want: figures{Latency: "150"}, problem: []string{"503"},
		},
	})
}

func TestMissingSeries(t *testing.T) {
	tell(t, map[string]story{
		"a counter that is gone is not 0": {
			events: "in_total", pages: [][]string{{none + "in_total 5000", some + "out_total 1\nheap_bytes 1"}},
			want: figures{Latency: "150"}, problem: []string{"events = in_total: no such series; on offer: out_total, lat_count"},
		},
		"latency is offered whole families": {
			latency: "delay", pages: [][]string{{some + "go_gc_seconds_count 1\ngo_gc_seconds_sum 1\ndelay_ms 1"}},
			problem: []string{"latency = delay: no such series; on offer: delay_ms, lat"},
		},
		"labels that match nothing": {latency: `lat{stage="z"}`, pages: [][]string{{some}}, problem: []string{`on offer: lat{stage="a"}`}},
		"Flink's markers are off": {
			latency: "flink_taskmanager_job_latency_x", pages: [][]string{{""}}, problem: []string{"metrics.latency.interval"},
		},
		"Flink 2.2's markers are off": {
			latency: "flink_taskmanager_job_task_latency_x", pages: [][]string{{""}}, problem: []string{"metrics.latency.interval"},
		},
	})
}

func TestPartitionsWithNoOffset(t *testing.T) {
	lags := func(a, b, c, want, problem string) story {
		page := none + `lag{p="0"} ` + a + "\n" + `lag{p="1"} ` + b + "\n" + `lag{p="2"} ` + c + "\n"
		return story{backlog: "lag", pages: [][]string{{page}}, want: figures{Backlog: want}, problem: []string{problem}}
	}
	tell(t, map[string]story{
		"the rest count":                  lags("-1", "50000", "50000", "100000", "only the others count"),
		"however they are marked":         lags("-9e18", "NaN", "50000", "50000", "only the others count"),
		"all of them is unknown":          lags("-1", "-1", "+Inf", "", "an offset is missing"),
		"the rest do not show it drained": lags("-1", "0", "0", "", "an offset is missing"),
	})
}
