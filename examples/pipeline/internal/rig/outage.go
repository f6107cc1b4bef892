package rig

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// RelayMetrics has vrb scrape the pipeline through relays, which answer 503
// while down is set. The tests' own scrapes go on.
func (w Workspace) RelayMetrics() (down *atomic.Bool) {
	w.t.Helper()
	path := filepath.Join(w.dir, "main.vrb.hcl")
	source, err := os.ReadFile(path)
	check(w.t, err)
	config, down := string(source), new(atomic.Bool)
	for _, page := range []string{publishURL, loadURL} {
		target, err := url.Parse(page)
		check(w.t, err)
		proxy := httputil.NewSingleHostReverseProxy(target)
		relay := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if down.Load() {
				reply.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			proxy.ServeHTTP(reply, request)
		}))
		w.t.Cleanup(relay.Close)
		config = strings.ReplaceAll(config, page, relay.URL)
	}
	check(w.t, os.WriteFile(path, []byte(config), 0o600))
	return down
}
