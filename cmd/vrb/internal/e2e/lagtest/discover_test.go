//go:build kafka

package lagtest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/kafka"
)

func TestRealKafkaGroupsAreDiscovered(t *testing.T) {
	c := startKafka(t)
	client, err := kgo.NewClient(kgo.SeedBrokers(c.plain), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic("in"))
	check(t, err)
	t.Cleanup(client.Close)
	check(t, client.ProduceSync(t.Context(), kgo.StringRecord(stamp())).FirstErr())
	inBursts(t, 1, 100*time.Millisecond, func(stamp string) { client.Produce(t.Context(), kgo.StringRecord(stamp), nil) })
	c.consume(t, "classic", &truth{})
	c.consume(t, "modern", &truth{}, "--consumer-property", "group.protocol=consumer")

	broker := netip.MustParseAddrPort(c.plain)
	found, err := kafka.Discover(t.Context(), broker, []netip.AddrPort{broker})
	check(t, err)
	slices.SortFunc(found, func(a, b providers.Subscription) int { return strings.Compare(a.Group, b.Group) })
	if got := fmt.Sprint(found); got != "[{ classic [127.0.0.1:0]} { modern [127.0.0.1:0]}]" {
		t.Errorf("found %s", got)
	}
	if _, err := kafka.Discover(t.Context(), broker, nil); !strings.Contains(fmt.Sprint(err), "not an address of its container") {
		t.Errorf("an address that is not allowed gave %v", err)
	}
}
