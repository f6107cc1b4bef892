package monitor

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/common/expfmt"
	"golang.org/x/net/netutil"
)

const (
	requestTimeout = 10 * time.Second
	maxHeaderBytes = 16 << 10
	// maxConnections leaves the files that watch needs, under even a low ulimit.
	maxConnections = 32
)

// Listen serves /metrics and /healthz until stop is called. It returns the
// address in use, which tells the port where 0 was asked for.
func (m *Monitor) Listen(address string, log *slog.Logger) (bound net.Addr, stop func() error, err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, err
	}
	server := &http.Server{
		Handler: m.handler(), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	server.SetKeepAlivesEnabled(false) // or idle clients would hold every connection
	go func() {
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			log.Error("stopped serving /metrics and /healthz", "error", err)
		}
	}()
	return listener.Addr(), server.Close, nil
}

func (m *Monitor) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		text, err := m.metrics()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		_, _ = w.Write(text) // the scraper has left
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		m.mu.Lock()
		err := m.health()
		m.mu.Unlock()
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
