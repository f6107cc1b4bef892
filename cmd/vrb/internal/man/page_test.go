package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func TestEachCommandHasAPage(t *testing.T) {
	dir := t.TempDir()
	if err := (edition{Version: "v1.2.3", Date: "2026-01-02"}).write(dir, command.Reference()); err != nil {
		t.Fatal(err)
	}
	for file, wanted := range map[string][]string{
		"vrb.1":          {".TH VRB 1 2026-01-02 \"vrb v1.2.3\"", "\n.BR vrb\\-plan (1)\n", "\n.SH FILES\n"},
		"vrb-plan.1":     {"\n.B \\-out FILE\n", "\n.B \\-chdir DIR\n", "\n.SH EXAMPLES\n"},
		"vrb-state-rm.1": {"\nvrb\\-state\\-rm \\- "},
	} {
		got, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range wanted {
			if !strings.Contains(string(got), want) {
				t.Errorf("%s lacks %q:\n%s", file, want, got)
			}
		}
	}
}

func TestHelpStaysText(t *testing.T) {
	got := prose(".vrb.hcl files\n'quoted' C:\\new\n\n-json")
	want := `\&.vrb.hcl files` + "\n" + `\(aqquoted\(aq C:\enew` + "\n.PP\n" + `\-json`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
