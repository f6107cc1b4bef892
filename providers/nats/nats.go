// Package nats measures how long the messages of a JetStream stream wait until
// a consumer has acknowledged them. It only reads.
package nats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/credential"
	"github.com/vrebalance/vrb/providers/internal/lag"
)

// NewMeter makes the meter of a topology with a nats block, without connecting.
func NewMeter(topology lang.Topology) providers.Meter {
	settings := *topology.Metrics.NATS
	name := fmt.Sprintf("NATS consumer %q of stream %q", settings.Consumer, settings.Stream)
	return lag.NewMeter(name, &source{NATS: settings}, lag.SignalOf(topology))
}

type source struct {
	lang.NATS
	conn     *nats.Conn // nil until it connects, and after a failure
	progress progress
}

func (s *source) Read(ctx context.Context) (lag.Reading, error) {
	now, err := s.inspect(ctx)
	if err != nil {
		s.Close()
		return lag.Reading{}, credential.Hide(err, s.Auth, s.URL)
	}
	return s.progress.advance(now), nil
}

func (s *source) Close() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}

// inspect asks of the stream first, so that the consumer is never seen further behind it than it was.
func (s *source) inspect(ctx context.Context) (now snapshot, err error) {
	if s.conn == nil {
		if s.conn, err = s.connect(); err != nil {
			return now, fmt.Errorf("connect: %w", err)
		}
	}
	if err := s.ask(ctx, "$JS.API.STREAM.INFO."+s.Stream, &now.stream); err != nil {
		return now, err
	}
	return now, s.ask(ctx, "$JS.API.CONSUMER.INFO."+s.Stream+"."+s.Consumer, &now.consumer)
}

// connect leaves reconnecting to the next poll, which reads the files afresh.
func (s *source) connect() (*nats.Conn, error) {
	quiet := func(*nats.Conn, *nats.Subscription, error) {} // or the client writes to standard error
	options := []nats.Option{nats.Name("vrb"), nats.NoReconnect(), nats.ErrorHandler(quiet)}
	if s.TLS != (lang.TLS{}) {
		config, err := credential.TLS(s.TLS)
		if err != nil {
			return nil, err
		}
		options = append(options, nats.Secure(config))
	}
	password, passwordErr := credential.Reveal(s.Auth.Password, s.Auth.PasswordFile)
	token, tokenErr := credential.Reveal(s.Auth.BearerToken, s.Auth.BearerTokenFile)
	if err := errors.Join(passwordErr, tokenErr); err != nil {
		return nil, err
	}
	options = append(options, nats.UserInfo(s.Auth.Username, password), nats.Token(token))
	if s.CredentialsFile != "" {
		content, err := credential.Reveal("", s.CredentialsFile)
		if err != nil {
			return nil, err
		}
		options = append(options, nats.UserCredentialBytes([]byte(content+"\n")))
	}
	return nats.Connect(s.URL, options...)
}

// ask calls JetStream's API itself. The client's package for that would add more
// to every vrb's memory than these two requests are worth.
func (s *source) ask(ctx context.Context, subject string, answer any) error {
	message, err := s.conn.RequestWithContext(ctx, subject, nil)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return errors.New("JetStream does not answer; check that it is enabled for this account")
	case err != nil && errors.Is(s.conn.LastError(), nats.ErrPermissionViolation):
		return fmt.Errorf("%w; the user must publish to %s and subscribe to _INBOX.>", s.conn.LastError(), subject)
	case err != nil:
		return err
	}
	var envelope struct {
		Type  string
		Error *struct{ Description string }
	}
	switch err := json.Unmarshal(message.Data, &envelope); {
	case err != nil || !strings.HasPrefix(envelope.Type, "io.nats.jetstream."):
		return errors.New("the reply is not JetStream's")
	case envelope.Error != nil:
		return errors.New(envelope.Error.Description)
	default:
		return json.Unmarshal(message.Data, answer)
	}
}
