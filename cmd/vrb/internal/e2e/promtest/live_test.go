//go:build real

package promtest

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

// serveNative counts 1,000 events a second: 90% within (1/64, 1/32] s, and
// the rest within (1/8, 1/4] s. So the p95 may be on either side of 200 ms.
func serveNative(t *testing.T) (address string) {
	began := time.Now()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tens := time.Since(began).Milliseconds() / 10
		format := expfmt.NewFormat(expfmt.TypeProtoDelim)
		w.Header().Set("Content-Type", string(format))
		_ = expfmt.NewEncoder(w, format).Encode(&dto.MetricFamily{
			Name: new("native_seconds"), Type: dto.MetricType_HISTOGRAM.Enum(),
			Metric: []*dto.Metric{{TimestampMs: new(began.UnixMilli() + 10*tens), Histogram: &dto.Histogram{
				SampleCount: new(uint64(10 * tens)), SampleSum: new(0.4 * float64(tens)), Schema: new(int32(0)), ZeroThreshold: new(1e-9),
				PositiveSpan:  []*dto.BucketSpan{{Offset: new(int32(-5)), Length: new(uint32(1))}, {Offset: new(int32(2)), Length: new(uint32(1))}},
				PositiveDelta: []int64{9 * tens, -8 * tens},
			}}},
		})
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// secure writes a web configuration with TLS and a password, and returns its
// file and the certificate's.
func secure(t *testing.T, dir string) (config, authority string) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	authority = write(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	return write(t, dir, "web.yml", "tls_server_config: {cert_file: cert.pem, key_file: key.pem}\nbasic_auth_users: {vrb: '"+passwordHash+"'}"), authority
}

const (
	password     = "open-sesame"
	passwordHash = "$2b$04$DoigOmeoZbAjxSQ.ZetZOuU5iwgAdPfi1iSnuvKzVuu9ngDc3lQaa" // bcrypt
)

func TestRealNativeHistogramBehindTLSAndAPassword(t *testing.T) {
	dir := t.TempDir()
	web, authority := secure(t, dir)
	scraping := fmt.Sprintf("scrape_configs: [{job_name: etl, scrape_interval: 200ms, static_configs: [{targets: [%q]}]}]", serveNative(t))
	url := "https://" + startPrometheus(t, dir, scraping, "--enable-feature=native-histograms", "--web.config.file="+web)
	configure := func(percentile, password, authority string) {
		settings := fmt.Sprintf("latency = \"native_seconds\"\nusername = \"vrb\"\npassword = %q\n%s", password, authority)
		workspace(t, unconnected+"\nquotas { interval = \"2s\" }", percentile, url, settings, "")
	}
	trusted := fmt.Sprintf("ca_file = %q", authority)

	configure("95", password, trusted)
	eventually(t, "two whole intervals", func() bool {
		output, _ := vrb(t.Context(), "observe", "-since", "6s")
		return strings.Contains(output, "Recorded 3 intervals")
	})
	middle := observations(t)[1]
	middle.holds(t, row{"latency_ms": "125", "latency_at_least": "true"})
	expect(t, 0, "observe -since 6s", "from 125ms to 250ms", "smaller bucket factor")
	// Scrapes that come late make the rate lower.
	if rate, err := strconv.ParseFloat(middle["rate_per_s"], 64); err != nil || rate < 300 || rate > 1005 {
		t.Errorf("the rate is %q, want about 1000", middle["rate_per_s"])
	}
	expect(t, 0, "plan -out next.plan")
	for _, name := range []string{"vrb.db", "next.plan"} {
		if content, err := os.ReadFile(name); err != nil || strings.Contains(string(content), password) {
			t.Errorf("%s holds the password, or cannot be read: %v", name, err)
		}
	}

	configure("mean", password, trusted)
	expect(t, 0, "observe -for 2s")
	observations(t)[0].holds(t, row{"latency_ms": "40"})

	configure("95", "not-"+password, trusted)
	if output := expect(t, 1, "observe -since 4s", "401", "check the credentials"); strings.Contains(output, password) {
		t.Error(output)
	}
	configure("95", password, "")
	expect(t, 1, "observe -since 4s", "certificate")
}
