package main

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestListenOnlyReadsAndOutwaitsNobody(t *testing.T) {
	t.Parallel()
	tour := newTour(t, nil)
	tour.run("init -example simulator")
	address := tour.watch()
	const rest = " HTTP/1.1\r\nHost: vrb\r\nConnection: close\r\n"
	for request, want := range map[string]string{
		"GET /healthz" + rest + "\r\n":                                           "HTTP/1.1 200",
		"HEAD /metrics" + rest + "\r\n":                                          "HTTP/1.1 200",
		"POST /healthz" + rest + "\r\n":                                          "HTTP/1.1 405",
		"PUT /metrics" + rest + "\r\n":                                           "HTTP/1.1 405",
		"DELETE /metrics" + rest + "\r\n":                                        "HTTP/1.1 405",
		"GET /debug/pprof/" + rest + "\r\n":                                      "HTTP/1.1 404",
		"GET /healthz" + rest + "A: " + strings.Repeat("a", 24<<10) + "\r\n\r\n": "HTTP/1.1 431",
		"GET /healthz" + rest:                                                    "", // it never ends, and is hung up on
	} {
		connection, err := net.Dial("tcp", address)
		check(t, err)
		check(t, connection.SetDeadline(time.Now().Add(time.Minute)))
		_, err = io.WriteString(connection, request)
		check(t, err)
		reply, err := io.ReadAll(io.LimitReader(connection, int64(len("HTTP/1.1 200"))))
		if connection.Close(); err != nil || string(reply) != want {
			t.Errorf("%.70q: got %q and %v, want %q", request, reply, err, want)
		}
	}
}
