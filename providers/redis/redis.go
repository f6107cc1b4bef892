// Package redis measures how long the entries of a Redis stream wait until a
// consumer group has acknowledged them. It only reads.
package redis

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/credential"
	"github.com/vrebalance/vrb/providers/internal/lag"
)

// NewMeter makes the meter of a topology with a redis block, without connecting.
func NewMeter(topology lang.Topology) providers.Meter {
	settings := *topology.Metrics.Redis
	return lag.NewMeter(fmt.Sprintf("Redis stream %q", settings.Stream), &source{Redis: settings}, lag.SignalOf(topology))
}

type source struct {
	lang.Redis
	conn     redis.Conn // nil until it connects, and after a failure
	progress progress
}

func (s *source) Read(ctx context.Context) (lag.Reading, error) {
	now, err := s.inspect(ctx)
	if err != nil {
		s.Close()
		return lag.Reading{}, credential.Hide(err, s.Auth, s.URL)
	}
	return s.progress.advance(now)
}

func (s *source) Close() {
	if s.conn != nil {
		_ = s.conn.Close() // it only read
		s.conn = nil
	}
}

// inspect asks in one transaction, so that the stream and its group are of one instant.
func (s *source) inspect(ctx context.Context) (snapshot, error) {
	if s.conn == nil {
		conn, err := s.dial(ctx)
		if err != nil {
			return snapshot{}, fmt.Errorf("connect: %w", err)
		}
		s.conn = conn
	}
	if err := errors.Join(s.conn.Send("MULTI"), s.conn.Send("XINFO", "STREAM", s.Stream), s.conn.Send("XINFO", "GROUPS", s.Stream)); err != nil {
		return snapshot{}, err
	}
	replies, err := redis.Values(redis.DoContext(s.conn, ctx, "EXEC"))
	var now snapshot
	if err == nil {
		now, err = parseSnapshot(replies, s.Group)
	}
	return now, explained(err)
}

func (s *source) dial(ctx context.Context) (redis.Conn, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, errors.New("its URL does not parse") // the error would quote it
	}
	config, err := credential.TLS(s.TLS)
	if err != nil {
		return nil, err
	}
	password, err := credential.Reveal(s.Auth.Password, s.Auth.PasswordFile)
	if err != nil {
		return nil, err
	}
	user := s.Auth.Username
	if password != "" {
		// The client would prefer the URL's login, and take a lone user there for a password.
		if user == "" {
			user = address.User.Username()
		}
		address.User = nil
	}
	return redis.DialURLContext(ctx, address.String(), redis.DialTLSConfig(config), redis.DialUsername(user), redis.DialPassword(password))
}

// explained adds what to do about a refusal.
func explained(err error) error {
	refusal, _ := errors.AsType[redis.Error](err)
	switch code, _, _ := strings.Cut(string(refusal), " "); {
	case code == "NOAUTH":
		return fmt.Errorf("%w; set password or password_file in the redis block", err)
	case code == "NOPERM":
		return fmt.Errorf("%w; the user needs +xinfo, +multi and +exec, and to read the stream's key", err)
	case code == "MOVED":
		return fmt.Errorf("%w; set url to that node of the cluster", err)
	case code == "WRONGTYPE":
		return errors.New("that key is not a stream")
	case refusal == "ERR no such key":
		return errors.New("there is no such stream; check its name, and the database in the URL")
	default:
		return err
	}
}
