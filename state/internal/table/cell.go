package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is what a cell looks like.
type kind int

const (
	emptyCell kind = iota
	gapCell        // a mark for no value
	numberCell
	dateCell // or a time of day, or both
	textCell
	kinds
)

var (
	unitShape        = regexp.MustCompile(`^(?:(?:K|k|M|Mil|B|Bil) )?[\pL%/°][\pL%/]*$`)
	spreadsheetError = regexp.MustCompile(`^#(?:N/A|[A-Z/0]+[!?])$`)
)

func kindOf(cell string) kind {
	switch {
	case cell == "":
		return emptyCell
	case IsMissing(cell):
		return gapCell
	case looksLikeDate(cell):
		return dateCell
	}
	digits, _, unit := splitNumber(cell)
	if _, special := readNonFinite(cell); special || digits != "" && (unit == "" || unitShape.MatchString(unit)) {
		return numberCell
	}
	return textCell
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

// IsMissing reports whether a cell is empty, or holds a usual mark for no value.
func IsMissing(cell string) bool {
	if cell != "" && unicode.IsDigit(rune(cell[0])) {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "null", "undefined", `\n`:
		return true
	}
	return false
}

// Flag reads a cell as true or false.
func Flag(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1":
		return true, nil
	case "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is neither true nor false", Quote(cell))
}

// Key is the same for every spelling of a name: latency_ms, "Latency (ms)", latencyMs.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Quote makes a cell fit to be shown in a message.
func Quote(cell string) string { return strconv.Quote(shortened(cell, 60)) }

func shortened(text string, runes int) string {
	if utf8.RuneCountInString(text) > runes {
		return fmt.Sprintf("%.*s…", runes, text)
	}
	return text
}
