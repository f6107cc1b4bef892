//go:build real

package promtest

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var alerts, _ = filepath.Abs("../../../../../examples/alerts")

func TestRealAlertRules(t *testing.T) {
	promtool(t, "", "check", "rules", filepath.Join(alerts, "vrb.rules.yml"))
	promtool(t, "", "test", "rules", filepath.Join(alerts, "vrb.test.yml"))
}

// get is empty unless the answer is 200.
func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func TestRealListenerServesWhatTheRulesRead(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, 0, "init -example simulator")
	address := freeAddress(t)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan int, 1)
	go func() { _, code := vrb(ctx, "watch", "-listen", address); ended <- code }()
	defer func() {
		if stop(); <-ended != 0 || get("http://"+address+"/healthz") != "" {
			t.Error("watch failed, or still listens")
		}
	}()

	var page string
	eventually(t, "an interval", func() bool {
		page = get("http://" + address + "/metrics")
		return strings.Contains(page, "vrb_slo_met")
	})
	promtool(t, page, "check", "metrics")
	rules, err := os.ReadFile(filepath.Join(alerts, "vrb.rules.yml"))
	check(t, err)
	for _, name := range regexp.MustCompile(`vrb_\w+`).FindAllString(string(rules), -1) {
		if !strings.Contains(page, "# TYPE "+name+" ") {
			t.Errorf("the rules read %s, which is not served", name)
		}
	}
	if health := get("http://" + address + "/healthz"); health != "ok\n" {
		t.Errorf("/healthz says %q", health)
	}
	expect(t, 1, "watch -state other.db -listen "+address, "-listen", "address already in use")
}
