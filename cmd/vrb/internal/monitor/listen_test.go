package monitor

import (
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"
)

func listening(t *testing.T) string {
	t.Helper()
	address, stop, err := new(Monitor).Listen("127.0.0.1:0", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = stop() })
	return address.String()
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func answers(address string, patience time.Duration) bool {
	client := http.Client{Timeout: patience, Transport: &http.Transport{}}
	response, err := client.Get("http://" + address + "/elsewhere")
	return err == nil && response.Body.Close() == nil
}

func TestConnectionsPastTheCapWaitUnaccepted(t *testing.T) {
	address := listening(t)
	var last net.Conn
	for range maxConnections {
		last = dial(t, address)
	}
	if answers(address, 200*time.Millisecond) {
		t.Error("a connection past the cap was served")
	}
	_ = last.Close()
	if !answers(address, 5*time.Second) {
		t.Error("no connection was served once there was room")
	}
}

func TestIdleClientsHoldNoConnection(t *testing.T) {
	address := listening(t)
	for i := range 3 * maxConnections {
		if !answers(address, 5*time.Second) {
			t.Fatalf("client %d was not served", i)
		}
	}
}
