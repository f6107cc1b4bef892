package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// How much of titles and notes may stand above a table.
const (
	headLines = 100
	headBytes = 2 * maxLine
)

// ErrNoHeader says that no line names two of the columns that were looked for.
var ErrNoHeader = errors.New("there is no header")

var delimiterHint = regexp.MustCompile(`(?i)^"?sep=([^\pL\pN"\n\x{fffd}])`)

// line is one line of a text.
type line struct {
	text   string
	offset int
	above  int // lines before it
}

// split makes the best of a line, since a title need not be good CSV.
func (l line) split(delimiter rune) []string {
	row, _ := newRecords(l.text, 0, delimiter).next()
	return row.Cells[:min(len(row.Cells), maxColumns)]
}

// head gives the lines, but for empty ones, among which a table's header and
// its first row must be, and the delimiters to try, the likeliest first.
func (t *Text) head(usual string) (lines []line, delimiters []rune) {
	var here line
	for here.text = range strings.Lines(t.text) {
		if hint := delimiterHint.FindStringSubmatch(here.text); hint != nil && len(lines) == 0 {
			delimiters = []rune(hint[1])
		} else if strings.Trim(here.text, " \t\n,;") != "" {
			lines = append(lines, here)
		}
		here.offset += len(here.text)
		here.above++
		if len(lines) > headLines+1 || len(lines) > 1 && here.offset-lines[0].offset > headBytes {
			break
		}
	}
	return lines, append(delimiters, []rune(usual)...)
}

// Table finds the header that has most of the named columns, and the rows below it.
func (t *Text) Table(columns []string) (*Table, error) {
	keys := make([]string, len(columns))
	for i, column := range columns {
		keys[i] = Key(column)
	}
	if t.TimeColumn != "" {
		keys = append(keys, Key(t.TimeColumn))
	}
	lines, delimiters := t.head(",;\t|")
	best, most := shape{headed: true}, 0
	for _, line := range lines {
		for _, delimiter := range delimiters {
			if known := countKnown(line.split(delimiter), keys); known > most {
				best.first, best.delimiter, most = line, delimiter, known
			}
		}
		if most > len(columns)/3 {
			break
		}
	}
	if most < 2 {
		return nil, ErrNoHeader
	}
	return t.table(best)
}

func countKnown(cells, keys []string) (known int) {
	for _, cell := range cells {
		if slices.Contains(keys, Key(cell)) {
			known++
		}
	}
	return known
}
