package promises

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func TestRoutesAndMetrics(t *testing.T) {
	workIn(t, firstRelease)
	address := startWatch(t)
	status, _ := get(t, address+"/healthz")
	facts := []string{fmt.Sprint("GET /healthz ", status)}

	status, text := get(t, address+"/metrics")
	facts = append(facts, fmt.Sprint("GET /metrics ", status))
	parser := expfmt.NewTextParser(model.LegacyValidation)
	for name, family := range must(parser.TextToMetricFamilies(strings.NewReader(text))) {
		facts = append(facts, fmt.Sprint(name, " ", family.GetType()))
		for _, label := range family.GetMetric()[0].GetLabel() {
			facts = append(facts, fmt.Sprint(name, " has the label ", label.GetName()))
		}
	}
	keep(t, "served.txt", facts)
}

// startWatch returns its URL once it has made some passes. It then waits, since
// nobody reads its output.
func startWatch(t *testing.T) string {
	ctx, cancel := context.WithCancel(t.Context())
	output, input := io.Pipe()
	go func() {
		command.Run(ctx, strings.Fields("watch -json -log-format json -listen 127.0.0.1:0"), strings.NewReader(""), input, input)
		input.Close()
	}()
	t.Cleanup(func() {
		cancel()
		_, _ = io.Copy(io.Discard, output) // until it has ended
	})
	var event struct {
		Address string
		Pass    struct{ Number int }
	}
	var address string
	for decoder := json.NewDecoder(output); event.Pass.Number < 5; {
		if err := decoder.Decode(&event); err != nil {
			t.Fatal(err)
		}
		if address == "" {
			address = event.Address
		}
	}
	return "http://" + address
}

func get(t *testing.T, url string) (status int, body string) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}
