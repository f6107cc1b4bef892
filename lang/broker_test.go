package lang_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/lang"
)

func withMetrics(t *testing.T, slo, metrics string) *lang.Config {
	t.Helper()
	return loadText(t, fmt.Sprintf("node \"gw\" { cpu = \"4\" }\ntopology \"etl\" {\nslo { latency = %q }\nworker \"parse\" {}\nmetrics {\n%s\n}\n}", slo, metrics))
}

func TestCountersAndBrokers(t *testing.T) {
	for _, c := range []struct {
		slo, text string
		want      lang.Metrics
	}{
		{
			"30s", "kafka {\nbrokers = [\"k:9092\"]\ngroup = \"g\"\nca_file = \"/ca.pem\"\n}",
			lang.Metrics{Poll: time.Second, CommitInterval: 5 * time.Second, Kafka: &lang.Kafka{
				Login: lang.Login{TLS: lang.TLS{CAFile: "/ca.pem"}}, Brokers: []string{"k:9092"}, Group: "g", UseTLS: true,
			}},
		},
		{
			"2s", "nats {\nurl = \"nats://n\"\nstream = \"S\"\nconsumer = \"c\"\ntoken = \"t\"\n}",
			lang.Metrics{Poll: 200 * time.Millisecond, NATS: &lang.NATS{
				Login: lang.Login{Auth: lang.Auth{BearerToken: "t"}}, URL: "nats://n", Stream: "S", Consumer: "c",
			}},
		},
		{
			"50ms", "poll = \"20ms\"\nredis {\nurl = \"redis://r\"\nstream = \"s\"\ngroup = \"g\"\npassword = \"p\"\n}",
			lang.Metrics{Poll: 20 * time.Millisecond, Redis: &lang.Redis{
				Login: lang.Login{Auth: lang.Auth{Password: "p"}}, URL: "redis://r", Stream: "s", Group: "g",
			}},
		},
	} {
		got := withMetrics(t, c.slo, c.text).Topologies[0].Metrics
		if diff := cmp.Diff(&c.want, got, selectorsByText); diff != "" || !got.FromCounters() {
			t.Errorf("%s:\n%s", c.text, diff)
		}
	}
}

func TestDigestHasABrokersGroupButNotItsAddress(t *testing.T) {
	digest := func(url, group string) string {
		return withMetrics(t, "1s", fmt.Sprintf("redis {\nurl = %q\nstream = \"s\"\ngroup = %q\n}", url, group)).Digest()
	}
	if base := digest("redis://a", "g"); base != digest("redis://:secret@b", "g") || base == digest("redis://a", "h") {
		t.Error("the digest should change with the group, and only with that")
	}
}
