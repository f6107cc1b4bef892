package nats

import (
	"context"
	"net/netip"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
)

// Discover lists the durable consumers that have been given a message, or wait for one.
func Discover(ctx context.Context, server netip.AddrPort) (found []providers.Subscription, err error) {
	s := &source{NATS: lang.NATS{URL: "nats://" + server.String()}}
	if s.conn, err = s.connect(); err != nil {
		return nil, err
	}
	defer s.Close()
	var names struct{ Streams []string }
	if err := s.ask(ctx, "$JS.API.STREAM.NAMES", &names); err != nil {
		return nil, err
	}
	for _, stream := range names.Streams {
		var list struct {
			Consumers []struct {
				Config struct {
					Durable string `json:"durable_name"`
				}
				Delivered struct {
					Times int64 `json:"consumer_seq"`
				}
				Waiting int  `json:"num_waiting"`
				Bound   bool `json:"push_bound"`
			}
		}
		if err := s.ask(ctx, "$JS.API.CONSUMER.LIST."+stream, &list); err != nil {
			return nil, err
		}
		for _, c := range list.Consumers {
			if c.Config.Durable != "" && (c.Delivered.Times > 0 || c.Waiting > 0 || c.Bound) {
				found = append(found, providers.Subscription{Stream: stream, Group: c.Config.Durable})
			}
		}
	}
	return found, nil
}
