package kafka

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/vrebalance/vrb/providers"
)

// Discover lists the consumer groups that have members. A broker sends its
// clients on to the addresses that it advertises, and only those allowed are followed.
func Discover(ctx context.Context, seed netip.AddrPort, allowed []netip.AddrPort) ([]providers.Subscription, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(seed.String()), kgo.ClientID("vrb"), kgo.DisableClientMetrics(), kgo.RequestRetries(0), kgo.Dialer(dialOnly(allowed)))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	listed, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	var found []providers.Subscription
	for _, group := range listed.Groups {
		if group.ProtocolType != "consumer" {
			continue
		}
		hosts, err := memberHosts(ctx, client, group)
		if err != nil {
			return nil, fmt.Errorf("describe group %q: %w", group.Group, err)
		}
		subscription := providers.Subscription{Group: group.Group}
		for _, host := range hosts {
			if address, err := netip.ParseAddr(host[strings.LastIndex(host, "/")+1:]); err == nil { // as in "/10.0.0.7"
				subscription.Clients = append(subscription.Clients, netip.AddrPortFrom(address.Unmap(), 0))
			}
		}
		if len(hosts) > 0 {
			found = append(found, subscription)
		}
	}
	return found, kerr.ErrorForCode(listed.ErrorCode)
}

func memberHosts(ctx context.Context, client *kgo.Client, group kmsg.ListGroupsResponseGroup) (hosts []string, err error) {
	if strings.EqualFold(group.GroupType, "consumer") { // Kafka 4's protocol
		described, err := (&kmsg.ConsumerGroupDescribeRequest{Groups: []string{group.Group}}).RequestWith(ctx, client)
		if err != nil || len(described.Groups) == 0 {
			return nil, err
		}
		for _, member := range described.Groups[0].Members {
			hosts = append(hosts, member.ClientHost)
		}
		return hosts, kerr.ErrorForCode(described.Groups[0].ErrorCode)
	}
	described, err := (&kmsg.DescribeGroupsRequest{Groups: []string{group.Group}}).RequestWith(ctx, client)
	if err != nil || len(described.Groups) == 0 {
		return nil, err
	}
	for _, member := range described.Groups[0].Members {
		hosts = append(hosts, member.ClientHost)
	}
	return hosts, kerr.ErrorForCode(described.Groups[0].ErrorCode)
}

// dialOnly looks no name up.
func dialOnly(allowed []netip.AddrPort) func(ctx context.Context, network, host string) (net.Conn, error) {
	return func(ctx context.Context, network, host string) (net.Conn, error) {
		address, err := netip.ParseAddrPort(strings.Replace(host, "localhost:", "127.0.0.1:", 1))
		if err != nil || !slices.Contains(allowed, address) {
			return nil, fmt.Errorf("it advertises %q, which is not an address of its container on this machine", host)
		}
		return new(net.Dialer).DialContext(ctx, network, address.String())
	}
}
