package lang_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/lang"
)

func TestMQTT(t *testing.T) {
	const topics = "mqtt {\nurl = \"mqtt://m\"\ninput = \"in\"\noutput = \"out/#\"\n"
	digests := map[string]bool{}
	for text, want := range map[string]lang.MQTT{
		"":                              {IDField: []string{"id"}},
		"id_field = \"meta.seq\"":       {IDField: []string{"meta", "seq"}},
		"probe = true":                  {IDField: []string{"id"}, Probe: "{}"},
		"probe = jsonencode({ c = 2 })": {IDField: []string{"id"}, Probe: `{"c":2}`},
		"probe = false\nid_field=\"n\"": {IDField: []string{"n"}},
	} {
		want.URL, want.Input, want.Output, want.ProbeInterval = "mqtt://m", "in", "out/#", time.Second
		config := withMetrics(t, "20ms", topics+text+"\n}")
		if diff := cmp.Diff(&want, config.Topologies[0].Metrics.MQTT); diff != "" || digests[config.Digest()] {
			t.Errorf("%q has another's digest, or differs:\n%s", text, diff)
		}
		digests[config.Digest()] = true
	}
}

func TestTopicFiltersOverlap(t *testing.T) {
	for pair, want := range map[[2]lang.TopicFilter]bool{
		{"a/b", "a/b"}: true, {"a/+", "a/b"}: true, {"a/+", "+/b"}: true, {"#", "a/b"}: true, {"a/#", "a"}: true, {"a/+", "a/"}: true,
		{"a/b", "a/c"}: false, {"a/+", "a"}: false, {"a/+", "a/b/c"}: false, {"a/#", "b"}: false, {"a", "a/"}: false, {"a/b/#", "a"}: false,
	} {
		if pair[0].Overlaps(pair[1]) != want || pair[1].Overlaps(pair[0]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
