package lang

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

var asProbeInterval = asDuration.Where(func(d time.Duration) bool { return d >= 10*time.Millisecond }, `it must be at least "10ms"`)

func (d *decoder) decodeMQTT(b *schema.Block, m *Metrics) {
	q := &MQTT{IDField: []string{"id"}, ProbeInterval: time.Second}
	m.MQTT = q
	d.decodeWithLogin(b, &q.Login,
		schema.Attr("url", &q.URL, asBrokerURL("mqtt", "mqtts", "tcp", "ssl")).Secret().Required(`"mqtt://127.0.0.1:1883"`),
		schema.Attr("input", &q.Input, schema.Parsed(ParseTopicFilter)).Required(`"sensors/+/raw"`),
		schema.Attr("output", &q.Output, schema.Parsed(ParseTopicFilter)).Required(`"sensors/+/clean"`),
		schema.Attr("id_field", &q.IDField, schema.Parsed(parseIDField)),
		schema.Attr("probe", &q.Probe, asProbe),
		schema.Attr("probe_interval", &q.ProbeInterval, asProbeInterval),
	)
	b.Needs("password", "username")
	b.Needs("password_file", "username")
	b.Needs("probe_interval", "probe")
	if b.Valid("url") && q.TLS != (TLS{}) && !q.UsesTLS() {
		b.Reject("url", "TLS files without TLS", "This URL is not encrypted. Start it with mqtts://, or remove the TLS files.")
	}
	if b.Valid("input") && b.Valid("output") && q.Input.Overlaps(q.Output) {
		b.Reject("output", "Topics overlap", "A message could be on both input and output, and so seem to take no time. Narrow one of them.")
	}
	if b.Valid("input") && q.Probe != "" && q.Input.HasWildcard() {
		b.Reject("input", "Probe has no topic", "A probe is published on input, which then cannot hold + or #. Name one topic that the pipeline reads.")
	}
}

// UsesTLS reports whether the URL asks for it.
func (q *MQTT) UsesTLS() bool {
	scheme, _, _ := strings.Cut(strings.ToLower(q.URL), ":")
	return scheme == "mqtts" || scheme == "ssl"
}

// ParseTopicFilter accepts a filter that vrb can listen to without harm.
func ParseTopicFilter(text string) (TopicFilter, error) {
	const longest = 1<<16 - 1
	switch {
	case text == "" || len(text) > longest || strings.ContainsRune(text, 0):
		return "", errors.New(`expected a topic, such as "sensors/+/raw"`)
	case strings.HasPrefix(text, "$share/") || strings.HasPrefix(text, "$queue/"):
		return "", errors.New("by joining a shared subscription vrb would take messages from the pipeline, so give only the topic that follows its prefix")
	}
	levels := strings.Split(text, "/")
	for i, level := range levels {
		if TopicFilter(level).HasWildcard() && level != "+" && (level != "#" || i < len(levels)-1) {
			return "", errors.New("+ must be a whole level of the topic, and # the whole last one")
		}
	}
	return TopicFilter(text), nil
}

func parseIDField(text string) ([]string, error) {
	path := strings.Split(text, ".")
	if slices.Contains(path, "") {
		return nil, errors.New(`expected the name of a JSON field, such as "id" or "meta.id"`)
	}
	return path, nil
}

// asProbe takes true for a probe that has nothing but its ID.
func asProbe(value cty.Value) (string, error) {
	if on, err := schema.Bool(value); err == nil {
		return map[bool]string{true: "{}"}[on], nil
	}
	text, _ := schema.String[string](value) // what is no string is no JSON either
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &object) != nil || object == nil {
		return "", errors.New("expected true, or a JSON object that the pipeline lets through, such as jsonencode({ celsius = 20 })")
	}
	return text, nil
}

func (d digest) mqtt(q *MQTT) {
	if q != nil {
		d.list("mqtt", []string{string(q.Input), string(q.Output), strings.Join(q.IDField, "."), q.Probe})
	}
}
