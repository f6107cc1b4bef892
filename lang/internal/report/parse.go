package report

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vrebalance/vrb/lang/internal/bound"
)

// Normalize gives text as HCL reads it: UTF-8 with no byte-order mark, and no
// line that ends in a lone CR, past which a comment would swallow the file.
func Normalize(src []byte) []byte {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), src)
	if err != nil {
		return src // the parser names the line
	}
	endsLine := false // only CRs lie between here and an LF
	for i, c := range slices.Backward(text) {
		if endsLine = c == '\n' || c == '\r' && endsLine; c == '\r' && !endsLine {
			text[i] = '\n'
		}
	}
	return text
}

// Parse reads a file as JSON or native syntax, by its name. It gives nil if
// the syntax is too broken to read on.
func (l *Log) Parse(name string, src []byte) hcl.Body {
	src = Normalize(src)
	if bytes.IndexByte(src[:min(len(src), 2)], 0) >= 0 {
		l.Errorf(hcl.Range{}, "Cannot read "+name, "It is not text, or is UTF-32, or UTF-16 with no byte-order mark. Save it as UTF-8.")
		return nil
	}
	file, diags := l.parse(name, src)
	if l.files == nil {
		l.files = map[string]*hcl.File{}
	}
	l.files[name] = &hcl.File{Bytes: src, Nav: file.Nav}
	if diags.HasErrors() {
		l.hideDefaults(name, src)
	}
	if l.addSyntaxErrors(diags, src) {
		return nil
	}
	return file.Body
}

// IsJSON tells a file's syntax by its name.
func IsJSON(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

func (l *Log) parse(name string, src []byte) (*hcl.File, hcl.Diagnostics) {
	if IsJSON(name) {
		return bound.ParseJSON(src, name)
	}
	if bytes.Contains(src, []byte("<<")) && !bytes.HasSuffix(src, []byte("\n")) {
		src = append(slices.Clip(src), '\n') // or a heredoc could not end the file
	}
	file, diags := bound.ParseConfig(src, name)
	if body, parsed := file.Body.(*hclsyntax.Body); parsed && bytes.Contains(src, []byte("\r\n")) {
		endHeredocLinesInLF(body, src)
	}
	return file, diags
}

var crlf = regexp.MustCompile(`\r+\n`)

// endHeredocLinesInLF gives a checkout on Windows the values, and so the
// digest, of any other. The source is left alone, since editors count its bytes.
func endHeredocLinesInLF(body *hclsyntax.Body, src []byte) {
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		literal, ok := node.(*hclsyntax.LiteralValueExpr)
		// In quotes a line cannot end, so "\r\n" there was asked for.
		if ok && literal.Val.Type() == cty.String && literal.Val.IsKnown() && bytes.Contains(literal.SrcRange.SliceBytes(src), []byte("\r\n")) {
			literal.Val = cty.StringVal(crlf.ReplaceAllString(literal.Val.AsString(), "\n"))
		}
		return nil
	})
}

// addSyntaxErrors records the first error of each line, and none after one
// that leaves the parser lost.
func (l *Log) addSyntaxErrors(diags hcl.Diagnostics, src []byte) (broken bool) {
	lines := map[int]bool{}
	for _, diag := range diags {
		at := subject(diag)
		if lines[at.Start.Line] {
			continue
		}
		lines[at.Start.Line] = true
		l.addSyntaxError(diag, src)
		broken = broken || diag.Summary != "Attribute redefined"
		if diag.Summary == "Invalid multi-line string" || isSpacedHeredoc(src, at) || IsJSON(at.Filename) || l.Stopped() {
			break
		}
	}
	return broken
}

func (l *Log) addSyntaxError(diag *hcl.Diagnostic, src []byte) {
	at := subject(diag)
	character, _ := utf8.DecodeRune(at.SliceBytes(src))
	switch quantity := unquotedQuantity(src, at); {
	case quantity != "":
		l.Errorf(at, "Missing quotes", "A quantity with a unit is a string. Write %q.", quantity)
	case isSpacedHeredoc(src, at):
		l.Errorf(at, "Spaces after a heredoc's marker", "The marker must end its line. Remove the spaces that follow it.")
	case diag.Summary == "Invalid character" && !strconv.IsPrint(character):
		l.Errorf(at, diag.Summary, "Column %d holds the invisible character %U, which pasting often brings. Replace it with a space.", at.Start.Column, character)
	default:
		l.Errorf(at, diag.Summary, "%s", diag.Detail)
	}
}

var spacedHeredoc = regexp.MustCompile(`^<<-?\w+[ \t]+\r?\n`)

func isSpacedHeredoc(src []byte, at hcl.Range) bool {
	return spacedHeredoc.Match(src[min(at.Start.Byte, len(src)):])
}

var bareQuantity = regexp.MustCompile(`= *([0-9.]+(?:[num]?s|[mhd%]|[kKMG]?i?B|[KMG]i))(?:\s|}|$)`)

// unquotedQuantity finds the 200ms of latency = 200ms, where an error is.
func unquotedQuantity(src []byte, at hcl.Range) string {
	const reach = 100
	from := min(max(at.Start.Byte-reach, 0), len(src))
	near, offset := src[from:min(from+2*reach, len(src))], at.Start.Byte-from
	for _, match := range bareQuantity.FindAllSubmatchIndex(near, -1) {
		if match[2] <= offset && offset <= match[3]+1 {
			return string(near[match[2]:match[3]])
		}
	}
	return ""
}
