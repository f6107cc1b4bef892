package storm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	nimbusPort  = "6627"
	callTimeout = 30 * time.Second
)

// nimbus is the address of a cluster's master. The web UI is optional, and only asks it in turn.
type nimbus string

// parseURL takes nimbus://host[:port][/topology]. No error repeats it, since it may hold a password.
func parseURL(raw string) (n nimbus, topology string, err error) {
	address, err := url.Parse(raw)
	switch {
	case err != nil || address.Scheme != "nimbus" || address.Hostname() == "":
		return "", "", errors.New("the URL must be that of Nimbus and not of the web UI, as in nimbus://host:" + nimbusPort)
	case address.User != nil || address.RawQuery != "":
		return "", "", errors.New("the URL takes no user or query: init cannot log in to Nimbus")
	}
	return nimbus(net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), nimbusPort))), strings.Trim(address.Path, "/"), nil
}

// call gives what a method returns.
func (n nimbus) call(ctx context.Context, method string, args ...string) (any, error) {
	reply, err := n.exchange(ctx, method, args)
	if err != nil {
		return nil, fmt.Errorf("call %s (Nimbus at %s): %w", method, n, cmp.Or(ctx.Err(), err))
	}
	if result, ok := reply[0]; ok {
		return result, nil
	}
	reason := "it gave no reason"
	for _, exception := range reply { // each kind has its text first
		reason = cmp.Or(as[string](as[message](exception)[1]), reason)
	}
	return nil, fmt.Errorf("call %s (Nimbus at %s): it refused: %.200q", method, n, reason)
}

func (n nimbus) exchange(ctx context.Context, method string, args arguments) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", string(n))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })

	limits := &thrift.TConfiguration{MaxFrameSize: maxReplyBytes, MaxMessageSize: maxReplyBytes}
	p := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), limits), limits)
	if err := errors.Join(p.WriteMessageBegin(ctx, method, thrift.CALL, 1), args.Write(ctx, p), p.WriteMessageEnd(ctx), p.Flush(ctx)); err != nil {
		return nil, err
	}
	_, kind, _, err := p.ReadMessageBegin(ctx)
	if err != nil {
		return nil, fmt.Errorf("no reply of at most %d MiB came in plain Thrift; give nimbus.thrift.port, of a cluster with no SASL or TLS: %w",
			maxReplyBytes>>20, cmp.Or(ctx.Err(), err))
	}
	reply, err := (&decoder{TBinaryProtocol: p}).message(ctx, 0)
	if err == nil && kind != thrift.REPLY {
		err = fmt.Errorf("it failed: %.200q", as[string](reply[1]))
	}
	return reply, err
}
