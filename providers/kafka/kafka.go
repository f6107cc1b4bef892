// Package kafka measures how long the records of some topics wait until a
// consumer group has committed them. It joins no group and reads no record.
package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/credential"
	"github.com/vrebalance/vrb/providers/internal/lag"
)

// NewMeter makes the meter of a topology with a kafka block, without connecting.
func NewMeter(topology lang.Topology) providers.Meter {
	settings := *topology.Metrics.Kafka
	return lag.NewMeter(fmt.Sprintf("Kafka group %q", settings.Group), &source{Kafka: settings}, lag.SignalOf(topology))
}

type source struct {
	lang.Kafka
	client   *kgo.Client // nil until it connects, and after a failure
	progress progress
}

func (s *source) Read(ctx context.Context) (lag.Reading, error) {
	now, err := s.inspect(ctx)
	if err != nil {
		s.Close()
		return lag.Reading{}, credential.Hide(err, s.Auth, "")
	}
	return s.progress.advance(now), nil
}

func (s *source) Close() {
	if s.client != nil {
		s.client.Close()
		s.client = nil
	}
}

// connect leaves most retrying to the next poll, which reads the files afresh.
func (s *source) connect() (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(s.Brokers...), kgo.ClientID("vrb"), kgo.DisableClientMetrics(),
		kgo.RequestRetries(len(s.Brokers)), kgo.DialTimeout(2 * time.Second),
	}
	if s.UseTLS {
		config, err := credential.TLS(s.TLS)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if s.SASL != "" {
		password, err := credential.Reveal(s.Auth.Password, s.Auth.PasswordFile)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism(s.SASL, s.Auth.Username, password)))
	}
	return kgo.NewClient(options...)
}

func mechanism(kind lang.SASL, user, password string) sasl.Mechanism {
	switch kind {
	case lang.SASLScram256:
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case lang.SASLScram512:
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	default:
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	}
}
