package docker

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"testing"
)

func TestOnlyAddressesThatLeadToAContainerAreOffered(t *testing.T) {
	const bridged = `{"Ports":[{"IP":"0.0.0.0","PrivatePort":6379,"PublicPort":16379,"Type":"tcp"},{"IP":"::","PrivatePort":6379,"PublicPort":16379,"Type":"tcp"},
		{"PrivatePort":53,"Type":"udp"}],"NetworkSettings":{"Networks":{"etl":{"IPAddress":"172.18.0.2","Gateway":"172.18.0.1"}}}}`
	for _, c := range []struct {
		entry string
		here  string
		want  string
	}{
		{bridged, "172.18.0.1", "[{6379 127.0.0.1:16379 false} {6379 172.18.0.2:6379 true}]"},
		{bridged, "127.0.0.1", "[{6379 127.0.0.1:16379 false}]"},
		{`{"HostConfig":{"NetworkMode":"host"},"Ports":[{"PrivatePort":6379,"Type":"tcp"}]}`, "127.0.0.1", "[]"}, // its sockets cannot be seen
	} {
		var entry networked
		if err := json.Unmarshal([]byte(c.entry), &entry); err != nil {
			t.Fatal(err)
		}
		n := entry.network(nil, []netip.Addr{netip.MustParseAddr(c.here)})
		if got := fmt.Sprint(n.Ports); got != c.want || n.Seen {
			t.Errorf("got %+v, want the ports %s", n, c.want)
		}
	}
}
