package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// steers reports whether a terminal would act on the rune instead of showing it.
func steers(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// clean spells out every rune that steers a terminal.
func clean(text string) string { return replaceRunes(text, steers, spelt) }

// Visible spells out every rune that is not drawn, for formats in which one
// could also break a line or hide.
func Visible(text string) string {
	return replaceRunes(text, func(r rune) bool { return !unicode.IsGraphic(r) }, spelt)
}

func spelt(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

// cleanLines cleans a piece of a file, as far as it can be judged without the next.
func cleanLines(piece []byte) (text string, rest []byte) {
	end := len(piece)
	for i := max(end-utf8.UTFMax, 0); i < end; i++ {
		if tail := piece[i:]; !utf8.FullRune(tail) || string(tail) == "\r" {
			end = i
		}
	}
	lines := strings.ReplaceAll(string(piece[:end]), "\r\n", "\n")
	return replaceRunes(lines, func(r rune) bool { return r != '\n' && steers(r) }, spelt), piece[end:]
}

// cleanJSON escapes the steering runes that JSON allows inside a string.
func cleanJSON(document string) string {
	unescaped := func(r rune) bool { return r > '~' && steers(r) }
	return replaceRunes(document, unescaped, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// replaceRunes also turns invalid UTF-8 into U+FFFD: a lone 0x9b starts an escape.
func replaceRunes(text string, matches func(rune) bool, replacement func(rune) string) string {
	var result strings.Builder
	result.Grow(len(text))
	for _, r := range text {
		if matches(r) {
			result.WriteString(replacement(r))
		} else {
			result.WriteRune(r)
		}
	}
	return result.String()
}
