package prometheus

import (
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
)

func scraperOf(t *testing.T, url string, auth lang.Auth, files lang.TLS) *Scraper {
	topology := story{}.topology(t)
	topology.Metrics.Scrape, topology.Metrics.Auth, topology.Metrics.TLS = []string{url}, auth, files
	scraper, err := NewScraper(topology, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	return scraper
}

func problemOf(t *testing.T, scraper *Scraper) error {
	_, err := scraper.Measure(t.Context())
	return err
}

func write(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func guarded(t *testing.T, authorization string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, some)
	})
}

func TestCredentialsAreSent(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "secret"), "hunter2\n")
	bearer, basic := guarded(t, "Bearer hunter2"), guarded(t, "Basic bWU6aHVudGVyMg==")
	for auth, url := range map[lang.Auth]string{
		{BearerToken: "hunter2"}:              bearer,
		{BearerTokenFile: file}:               bearer,
		{Username: "me", Password: "hunter2"}: basic,
		{Username: "me", PasswordFile: file}:  basic,
		{}:                                    strings.Replace(basic, "//", "//me:hunter2@", 1),
	} {
		wantError(t, problemOf(t, scraperOf(t, url, auth, lang.TLS{})))
	}
}

func TestATokenFileCanBeRotated(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	scraper := scraperOf(t, guarded(t, "Bearer new"), lang.Auth{BearerTokenFile: file}, lang.TLS{})
	wantError(t, problemOf(t, scraper), file)
	write(t, file, "old")
	wantError(t, problemOf(t, scraper), "401", "check the credentials")
	write(t, file, "new")
	wantError(t, problemOf(t, scraper), "before this one failed")
}

func gzipped(page string, times int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipper, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer zipper.Close()
		for range times {
			_, _ = io.WriteString(zipper, page)
		}
	}
}

func withHeader(name, value string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(name, value)
		_, _ = io.WriteString(w, some)
	}
}

func TestGzip(t *testing.T) {
	wantError(t, problemOf(t, scraperOf(t, serve(t, gzipped(some, 1)), lang.Auth{}, lang.TLS{})))
}

func TestFailuresAreNamedWithoutCredentials(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("followed a redirect to another server") })
	for phrase, url := range map[string]string{
		"refused": closed.URL + "/metrics",
		"500": serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.URL.String(), http.StatusInternalServerError)
		}),
		"redirects to":       serve(t, http.RedirectHandler(elsewhere+"?key=hunter2", http.StatusFound).ServeHTTP),
		"too many times":     serve(t, http.RedirectHandler("/again", http.StatusFound).ServeHTTP),
		"larger than 64 MiB": serve(t, gzipped("#"+strings.Repeat("x", 1<<16)+"\n", 1<<10)),
		"unexpected EOF":     serve(t, withHeader("Content-Length", "9999")),
		"cut short":          serve(t, withHeader("Content-Type", "application/openmetrics-text; version=1.0.0")),
		"in protobuf":        serve(t, withHeader("Content-Type", "application/vnd.google.protobuf")),
	} {
		secret := strings.Replace(url, "//", "//hunter2:hunter2@", 1) + "?key=hunter2"
		err := problemOf(t, scraperOf(t, secret, lang.Auth{BearerToken: "hunter2"}, lang.TLS{}))
		wantError(t, err, phrase, "scrape "+url+":")
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the secret shows in %v", err)
		}
	}
}

func TestBadURLsAreRefusedWithoutCredentials(t *testing.T) {
	for phrase, urls := range map[string][]string{
		"URL 1 must look like": {"http://me:hunter2@gw.invalid:port"},
		"needs a metrics":      nil,
	} {
		topology := story{}.topology(t)
		topology.Metrics.Scrape = urls
		_, err := NewScraper(topology, time.Now)
		wantError(t, err, phrase)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the secret shows in %v", err)
		}
	}
}

func TestTLSBothWays(t *testing.T) {
	server := httptest.NewUnstartedServer(gzipped(some, 1))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	asPEM := func(kind string, der []byte) string {
		return write(t, filepath.Join(t.TempDir(), "pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	certificate := asPEM("CERTIFICATE", server.Certificate().Raw)
	files := lang.TLS{CAFile: certificate, CertFile: certificate, KeyFile: asPEM("PRIVATE KEY", key)}

	wantError(t, problemOf(t, scraperOf(t, server.URL, lang.Auth{}, files)))
	wantError(t, problemOf(t, scraperOf(t, server.URL, lang.Auth{}, lang.TLS{})), "failed to verify certificate")
	wantError(t, problemOf(t, scraperOf(t, server.URL, lang.Auth{}, lang.TLS{CAFile: certificate})), "scrape "+server.URL)
}

func TestALabelThatEchoesTheTokenIsRedacted(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "latency{seen=%q} 1\n", r.Header.Get("Authorization"))
	})
	scraper, err := NewScraper(lang.Topology{Metrics: &lang.Metrics{
		Scrape: []string{url}, Latency: selector(t, `latency{seen="nothing"}`), Unit: time.Second, Auth: lang.Auth{BearerToken: "hunter2hunter2"},
	}}, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	err = problemOf(t, scraper)
	if wantError(t, err, "on offer", "Bearer"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the token shows in %q", err)
	}
}
