package providers

import "net/netip"

// Subscription is a consumer group that is at work on a broker.
type Subscription struct {
	Stream string // empty where a group may read several
	Group  string
	// Clients are where its consumers connect from, as far as the broker tells. A port of 0 is any.
	Clients []netip.AddrPort
}
