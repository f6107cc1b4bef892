package lang

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// brokerBlocks may each stand in a metrics block in place of its selectors.
var brokerBlocks = []string{"kafka", "nats", "redis", "mqtt"}

const exampleBrokers = `["127.0.0.1:9092"]`

var (
	asBrokerName = schema.Converter[string](schema.String[string]).Where(func(name string) bool { return name != "" }, "it cannot be empty")
	asBrokers    = schema.List(schema.Parsed(parseHostPort), exampleBrokers)
	asTopics     = schema.List(asBrokerName, `["readings"]`).Where(distinct, "it lists a topic twice")
)

// decodeBroker reports whether a metrics block has a broker's block.
func (d *decoder) decodeBroker(b *schema.Block, m *Metrics) bool {
	written := slices.DeleteFunc(slices.Clone(brokerBlocks), func(name string) bool { return !b.Has(name) })
	if len(written) == 0 {
		return false
	}
	kind := written[0]
	for _, name := range slices.Concat(written[1:], endpointAttributes, []string{"latency_log", "unit"}) {
		b.Exclusive(kind, name)
	}
	for _, name := range loginAttributes {
		if b.Has(name) {
			b.Reject(name, "Misplaced argument", "A broker's credentials go in its own block. Move %s into the %s block.", name, kind)
		}
	}
	switch block := b.One(kind); {
	case block == nil: // the reading of the file was cut short
	case kind == "kafka":
		d.decodeKafka(block, m)
	case kind == "nats":
		d.decodeNATS(block, m)
	case kind == "redis":
		d.decodeRedis(block, m)
	case kind == "mqtt":
		d.decodeMQTT(block, m)
	}
	return true
}

// decodeWithLogin decodes a block that takes a user, a password and TLS files beside its own fields.
func (d *decoder) decodeWithLogin(b *schema.Block, login *Login, fields ...schema.Field) {
	d.decodeWithTLS(b, &login.TLS, append(fields,
		schema.Attr("username", &login.Auth.Username, schema.String).Secret(),
		schema.Attr("password", &login.Auth.Password, schema.String).Secret(),
		schema.Attr("password_file", &login.Auth.PasswordFile, d.asPath),
	)...)
	b.Exclusive("password", "password_file")
}

func (d *decoder) decodeKafka(b *schema.Block, m *Metrics) {
	k := &Kafka{}
	m.Kafka, m.CommitInterval = k, KafkaCommitInterval
	d.decodeWithLogin(b, &k.Login,
		schema.Attr("brokers", &k.Brokers, asBrokers).Required(exampleBrokers),
		schema.Attr("group", &k.Group, asBrokerName).Required(`"etl"`),
		schema.Attr("topics", &k.Topics, asTopics),
		schema.Attr("commit_interval", &m.CommitInterval, asDuration),
		schema.Attr("tls", &k.UseTLS, schema.Bool),
		schema.Attr("sasl", &k.SASL, schema.OneOf(SASLPlain, SASLScram256, SASLScram512)),
	)
	if !b.Sure("commit_interval") {
		m.CommitInterval = 0 // so that no SLO is refused on its account
	}
	for _, name := range []string{"password", "password_file", "sasl"} {
		b.Needs(name, "username")
	}
	if b.Has("username") && b.Lacks("sasl") {
		b.Reject("username", "Missing required argument", "Say how the password is sent: add sasl = %q, %q or %q.", SASLScram512, SASLScram256, SASLPlain)
	}
	if k.TLS != (TLS{}) {
		if b.Valid("tls") && !k.UseTLS {
			b.Reject("tls", "Conflicting arguments", "TLS files are of no use with tls = false. Remove one or the other.")
		}
		k.UseTLS = true
	}
}

func (d *decoder) decodeNATS(b *schema.Block, m *Metrics) {
	n := &NATS{}
	m.NATS = n
	d.decodeWithLogin(b, &n.Login,
		schema.Attr("url", &n.URL, asBrokerURL("nats", "tls")).Secret().Required(`"nats://127.0.0.1:4222"`),
		schema.Attr("stream", &n.Stream, asBrokerName).Required(`"READINGS"`),
		schema.Attr("consumer", &n.Consumer, asBrokerName).Required(`"etl"`),
		schema.Attr("token", &n.Auth.BearerToken, schema.String).Secret(),
		schema.Attr("token_file", &n.Auth.BearerTokenFile, d.asPath),
		schema.Attr("credentials_file", &n.CredentialsFile, d.asPath),
	)
	ways := []string{"username", "token", "token_file", "credentials_file"}
	for i, way := range ways {
		for _, other := range ways[i+1:] {
			b.Exclusive(way, other)
		}
	}
	b.Needs("password", "username")
	b.Needs("password_file", "username")
}

func (d *decoder) decodeRedis(b *schema.Block, m *Metrics) {
	r := &Redis{}
	m.Redis = r
	d.decodeWithLogin(b, &r.Login,
		schema.Attr("url", &r.URL, asBrokerURL("redis", "rediss")).Secret().Required(`"redis://127.0.0.1:6379"`),
		schema.Attr("stream", &r.Stream, asBrokerName).Required(`"readings"`),
		schema.Attr("group", &r.Group, asBrokerName).Required(`"etl"`),
	)
	if b.Valid("url") && r.TLS != (TLS{}) && !strings.HasPrefix(strings.ToLower(r.URL), "rediss:") {
		b.Reject("url", "TLS files without TLS", "A redis:// URL is not encrypted. Start it with rediss://, or remove the TLS files.")
	}
}

// asBrokerURL takes a URL with one of some schemes.
func asBrokerURL(schemes ...string) schema.Converter[string] {
	return schema.Parsed(func(text string) (string, error) {
		text = strings.TrimSpace(text)
		if u, err := url.Parse(text); err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
			return "", fmt.Errorf("expected a URL that starts with %s://", strings.Join(schemes, ":// or "))
		}
		return text, nil
	})
}

func parseHostPort(text string) (string, error) {
	text = strings.TrimSpace(text)
	host, port, _ := net.SplitHostPort(text) // both are empty after an error
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "/@, ") {
		return "", errors.New(`expected a host and a port, such as "127.0.0.1:9092"`)
	}
	return text, nil
}
