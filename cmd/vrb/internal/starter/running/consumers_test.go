package running

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/drafttest"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/docker"
)

func onBridge(host byte, port uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{172, 18, 0, host}), port)
}

// service is a container on the bridge, connected to some others.
func service(name, image string, host byte, peers ...byte) docker.Running {
	c := docker.Running{Name: "etl-" + name, Image: image, Service: "etl/" + name}
	c.Addresses, c.Seen = []netip.Addr{onBridge(host, 0).Addr()}, true
	for _, peer := range peers {
		c.Connections = append(c.Connections, docker.Connection{Local: onBridge(host, 40000), Remote: onBridge(peer, 9092)})
	}
	return c
}

// topologiesOf gives "name=group:worker,worker" for each.
func topologiesOf(t *testing.T, d *draft.Draft) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), []byte(d.Source()), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := lang.LoadDir(dir, lang.Inputs{})
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, d.Source())
	}
	return strings.Join(each(config.Topologies, func(topology lang.Topology) string {
		var group string
		switch m := topology.Metrics; {
		case m == nil:
		case m.Kafka != nil:
			group = m.Kafka.Group
		case m.NATS != nil:
			group = m.NATS.Stream + "/" + m.NATS.Consumer
		case m.Redis != nil:
			group = m.Redis.Stream + "/" + m.Redis.Group
		default:
			group = fmt.Sprint(m.MQTT.Input, ">", m.MQTT.Output)
		}
		return topology.Name + "=" + group + ":" + strings.Join(each(topology.Workers, func(w lang.Worker) string { return w.ID.Worker }), ",")
	}), " ")
}

func TestConsumersBecomeTopologies(t *testing.T) {
	bus := service("bus", "apache/kafka:4.1", 2)
	bus.Ports = []docker.Port{{Inside: 9092, At: netip.MustParseAddrPort("127.0.0.1:9092")}}
	stranger := service("kafka", "", 9) // to which nothing is connected
	stranger.Service, stranger.Ports = "other/kafka", []docker.Port{{Inside: 9092, At: netip.MustParseAddrPort("127.0.0.1:19092")}}
	running := []docker.Running{
		bus, stranger, service("feed", "", 3, 2), service("parse", "", 4, 2), service("store", "", 5, 2, 7), service("web", "", 6, 7), service("db", "postgres", 7),
	}
	group := func(name string, hosts ...byte) providers.Subscription {
		return providers.Subscription{Group: name, Clients: each(hosts, func(host byte) netip.AddrPort { return onBridge(host, 0) })}
	}
	for name, c := range map[string]struct {
		groups      []providers.Subscription
		err         error
		want, words string
	}{
		"by address":     {[]providers.Subscription{group("g", 4)}, nil, "etl=g:parse", `# worker "feed"`},
		"by connection":  {[]providers.Subscription{group("g")}, nil, "etl=g:feed,parse,store", `# worker "web"`},
		"two groups":     {[]providers.Subscription{group("a", 4), group("${b}", 5)}, nil, "a=a:parse b=${b}:store", `# worker "db"`},
		"by name":        {[]providers.Subscription{group("parse"), group("store")}, nil, "parse=parse:parse store=store:store", `latency = "20s"`},
		"one reads both": {[]providers.Subscription{group("a", 4), group("b", 4, 5)}, nil, "etl=:feed,parse,store,web", "not clear which"},
		"no group":       {nil, nil, "etl=:feed,parse,store,web", "no consumer group"},
		"a login":        {nil, errors.New("SASL\nis needed"), "etl=:feed,parse,store,web", `# brokers = ["127.0.0.1:9092"]`},
	} {
		t.Run(name, func(t *testing.T) {
			known := slices.Clone(protocols[:1])
			known[0].ask = func(_ context.Context, at netip.AddrPort, _ []netip.AddrPort) ([]flow, error) {
				if at != bus.Ports[0].At {
					t.Errorf("%s was asked", at)
				}
				return each(c.groups, kafkaFlow), c.err
			}
			d, err := ofContainers(t.Context(), running, "etl", known)
			if err != nil {
				t.Fatal(err)
			}
			if got := topologiesOf(t, d); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			drafttest.WantText(t, d.Source(), c.words)
		})
	}
}

func TestTheBrokerOfARemoteEngineIsNotAsked(t *testing.T) {
	d, err := ofContainers(t.Context(), []docker.Running{{Name: "bus", Image: "nats:2"}, {Name: "parse"}}, AllContainers, protocols)
	if err != nil {
		t.Fatal(err)
	}
	wantWorkers(t, d, "pipeline.parse=parse")
	drafttest.WantText(t, d.Source(), "run init on the engine's machine", "# nats {")
}
