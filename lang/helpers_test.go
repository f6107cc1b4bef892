package lang_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"

	"github.com/vrebalance/vrb/lang"
)

type files map[string]string

const smallest = `node "gw" { cpu = "4" }
topology "etl" {
  slo { latency = "200ms" }
  worker "parse" {}
}
`

var selectorsByText = cmp.Transformer("text", lang.Selector.String)

func write(t testing.TB, content files) string {
	t.Helper()
	dir := t.TempDir()
	writeTo(t, dir, content)
	return dir
}

func writeTo(t testing.TB, dir string, content files) {
	t.Helper()
	for name, text := range content {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustLoad(t testing.TB, dir string, inputs lang.Inputs) *lang.Config {
	t.Helper()
	config, err := lang.LoadDir(dir, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func loadText(t testing.TB, text string) *lang.Config {
	t.Helper()
	return mustLoad(t, write(t, files{"main.vrb.hcl": text}), lang.Inputs{})
}

func mustFail(t testing.TB, content files, inputs lang.Inputs) *lang.Diagnostics {
	t.Helper()
	_, err := lang.LoadDir(write(t, content), inputs)
	diags, ok := errors.AsType[*lang.Diagnostics](err)
	if !ok {
		t.Fatalf("got %v, want diagnostics", err)
	}
	return diags
}

func render(t testing.TB, diags *lang.Diagnostics) string {
	t.Helper()
	var out strings.Builder
	if err := diags.Render(&out, 0, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func vars(assignments ...string) (inputs lang.Inputs) {
	for _, assignment := range assignments {
		inputs.Flags = append(inputs.Flags, lang.VarFlag{Assignment: assignment})
	}
	return inputs
}

// checkVerdict wants a configuration's errors and its warnings to say these. An empty text wants none.
func checkVerdict(t *testing.T, text, refusal, warning string) {
	t.Helper()
	said := map[hcl.DiagnosticSeverity]string{}
	for _, diag := range lang.Validate(write(t, files{"main.vrb.hcl": text}), lang.Inputs{}).List {
		said[diag.Severity] += diag.Summary + ": " + diag.Detail + "\n"
	}
	for severity, want := range map[hcl.DiagnosticSeverity]string{hcl.DiagError: refusal, hcl.DiagWarning: warning} {
		if got := said[severity]; !strings.Contains(got, want) || (want == "" && got != "") {
			t.Errorf("got %q, want %q, of:\n%s", got, want, text)
		}
	}
}
