package view_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

func TestALongLineIsClippedAroundItsMistake(t *testing.T) {
	filler := strings.Repeat("€", 100_000)
	subject := hcl.Range{Filename: "a", Start: hcl.Pos{Line: 1, Byte: len(filler)}, End: hcl.Pos{Line: 1, Byte: len(filler + "wrong")}}
	files := map[string]*hcl.File{"a": {Bytes: []byte(filler + "wrong" + filler)}}
	var text strings.Builder
	out, _ := terminal.NewStreams(&text, &text)
	view.Diagnostics(out, view.NewValidation(hcl.Diagnostics{{Severity: hcl.DiagError, Subject: &subject}}, files))
	if got := text.String(); len(got) > 1000 || !strings.Contains(got, "€wrong€") || strings.ContainsRune(got, utf8.RuneError) {
		t.Errorf("got %d bytes: %.1000s", len(got), got)
	}
}
