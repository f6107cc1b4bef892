package redis

import (
	"context"
	"net/netip"
	"regexp"
	"slices"

	"github.com/gomodule/redigo/redis"

	"github.com/vrebalance/vrb/providers"
)

// reader matches a line of CLIENT LIST whose last command was a consumer's.
var reader = regexp.MustCompile(`(?m)^id=\d+ addr=(\S+) .* cmd=(?:xreadgroup|xack|xautoclaim)\b`)

// Discover lists the groups with consumers, of the streams in database 0. Redis
// does not say which group a client reads for, so each has all the clients that read for any.
func Discover(ctx context.Context, server netip.AddrPort) (found []providers.Subscription, err error) {
	conn, err := redis.DialContext(ctx, "tcp", server.String())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	streams, err := findStreams(ctx, conn)
	if err != nil || len(streams) == 0 {
		return nil, err
	}
	var clients []netip.AddrPort
	list, _ := redis.String(redis.DoContext(conn, ctx, "CLIENT", "LIST")) // which may be forbidden
	for _, match := range reader.FindAllStringSubmatch(list, -1) {
		if client, err := netip.ParseAddrPort(match[1]); err == nil {
			clients = append(clients, client)
		}
	}
	for _, stream := range streams {
		groups, err := redis.Values(redis.DoContext(conn, ctx, "XINFO", "GROUPS", stream))
		if err != nil {
			return nil, err
		}
		for _, entry := range groups {
			if group := fieldsOf(entry); group.count("consumers") > 0 {
				found = append(found, providers.Subscription{Stream: stream, Group: group.text("name"), Clients: clients})
			}
		}
	}
	return found, nil
}

// findStreams gives up after some 100,000 keys, since a server with more is likely a cache.
func findStreams(ctx context.Context, conn redis.Conn) (streams []string, err error) {
	const pages, keys = 100, 1000
	cursor := "0"
	for range pages {
		reply, err := redis.Values(redis.DoContext(conn, ctx, "SCAN", cursor, "COUNT", keys, "TYPE", "stream"))
		var page []string
		if err == nil {
			_, err = redis.Scan(reply, &cursor, &page)
		}
		if err != nil {
			return nil, err
		}
		if streams = append(streams, page...); cursor == "0" {
			break
		}
	}
	slices.Sort(streams)
	return slices.Compact(streams), nil
}
