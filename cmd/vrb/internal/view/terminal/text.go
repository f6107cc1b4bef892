package terminal

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

// Style is a look, as the parameters of an SGR escape.
type Style string

// The styles.
const (
	Plain      Style = ""
	Bold       Style = "1"
	Faint      Style = "2"
	Underlined Style = "4"
	Red        Style = "31"
	Green      Style = "32"
	Yellow     Style = "33"
	BoldRed    Style = "1;31"
	BoldGreen  Style = "1;32"
	BoldYellow Style = "1;33"
)

// Span is a run of text in one style.
type Span struct {
	style Style
	text  string
}

// Text makes a span.
func (s Style) Text(text string) Span { return Span{style: s, text: text} }

// Textf makes a span from a format.
func (s Style) Textf(format string, args ...any) Span { return s.Text(fmt.Sprintf(format, args...)) }

// String gives the text without its style.
func (s Span) String() string { return s.text }

func (s Span) render(colour bool) string {
	if !colour || s.style == Plain || s.text == "" {
		return clean(s.text)
	}
	return "\x1b[" + string(s.style) + "m" + clean(s.text) + "\x1b[0m"
}

// width is the number of columns that the text takes once cleaned.
func width(text string) int { return uniseg.StringWidth(clean(text)) }

// narrowest is the least room in which wrapping reads better than overflowing.
const narrowest = 30

func wrap(text string, columns int) []string {
	if columns < narrowest || width(text) <= columns {
		return []string{text}
	}
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && width(lines[last])+1+width(word) <= columns {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// truncate cuts clean text to a number of columns.
func truncate(text string, columns int) string {
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		if columns -= graphemes.Width(); columns < 0 {
			start, _ := graphemes.Positions()
			return text[:start]
		}
	}
	return text
}
