package view

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcled"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// Validation is the verdict on a configuration, shaped as Terraform's is.
type Validation struct {
	Valid       bool         `json:"valid"`
	Errors      int          `json:"error_count"`
	Warnings    int          `json:"warning_count"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Diagnostic is one mistake or doubt in a file.
type Diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	Range    *Range `json:"range,omitempty"`

	block   string // the one that Range lies in
	excerpt excerpt
}

// Range is a stretch of a file.
type Range struct {
	Filename string   `json:"filename"`
	Start    Position `json:"start"`
	End      Position `json:"end"`
}

// Position is a place in a file, counted from line 1, column 1 and byte 0.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// excerpt is the first line of a range, split around the part within it.
type excerpt struct{ before, within, after string }

const (
	severityError   = "error"
	severityWarning = "warning"
)

// NewValidation gathers diagnostics with their lines from the files. It leaves
// out the values of expressions, which may be sensitive.
func NewValidation(diagnostics hcl.Diagnostics, files map[string]*hcl.File) Validation {
	v := Validation{Valid: !diagnostics.HasErrors(), Diagnostics: []Diagnostic{}}
	for _, found := range diagnostics {
		d := Diagnostic{Severity: severityError, Summary: found.Summary, Detail: found.Detail}
		if found.Severity == hcl.DiagWarning {
			d.Severity = severityWarning
			v.Warnings++
		}
		if found.Subject != nil {
			d.locate(*found.Subject, files[found.Subject.Filename])
		}
		v.Diagnostics = append(v.Diagnostics, d)
	}
	v.Errors = len(diagnostics) - v.Warnings
	return v
}

func (d *Diagnostic) locate(subject hcl.Range, file *hcl.File) {
	d.Range = &Range{Filename: subject.Filename, Start: Position(subject.Start), End: Position(subject.End)}
	if file == nil || subject.Start.Byte > len(file.Bytes) {
		return
	}
	d.block = hcled.ContextString(file, subject.Start.Byte)
	head, tail := file.Bytes[:subject.Start.Byte], file.Bytes[subject.Start.Byte:]
	tail, _, _ = bytes.Cut(tail, []byte("\n"))
	tail = bytes.TrimSuffix(tail, []byte("\r"))
	length := min(max(subject.End.Byte-subject.Start.Byte, 0), len(tail))
	d.excerpt = excerpt{endOf(head[bytes.LastIndexByte(head, '\n')+1:]), startOf(tail[:length]), startOf(tail[length:])}
}

// reach bounds each part of an excerpt, in bytes, since a generated file may be one line.
const reach = 160

func startOf(text []byte) string {
	if len(text) <= reach {
		return string(text)
	}
	return string(bytes.ToValidUTF8(text[:reach], nil)) + "…"
}

func endOf(text []byte) string {
	if len(text) <= reach {
		return string(text)
	}
	return "…" + string(bytes.ToValidUTF8(text[len(text)-reach:], nil))
}

// Diagnostics writes each diagnostic with its place, its line and its advice.
func Diagnostics(out *terminal.Stream, v Validation) {
	for _, d := range v.Diagnostics {
		label := terminal.BoldRed.Text("Error: ")
		if d.Severity == severityWarning {
			label = terminal.BoldYellow.Text("Warning: ")
		}
		out.Line(label, terminal.Bold.Text(d.Summary))
		out.Line()
		if d.Range != nil {
			d.writePlace(out)
		}
		for paragraph := range strings.Lines(d.Detail) {
			out.Wrapped(plain(""), "", plain(strings.TrimSuffix(paragraph, "\n")))
		}
		out.Line()
	}
}

func (d *Diagnostic) writePlace(out *terminal.Stream) {
	place := fmt.Sprintf("  on %s line %d", d.Range.Filename, d.Range.Start.Line)
	if d.block != "" {
		place += ", in " + d.block
	}
	out.Linef("%s:", place)
	if e := d.excerpt; e != (excerpt{}) {
		out.Line(terminal.Plain.Textf("%4d: %s", d.Range.Start.Line, e.before), terminal.Underlined.Text(e.within), plain(e.after))
	}
	out.Line()
}
