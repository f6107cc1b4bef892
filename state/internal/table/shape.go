package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// noDelimiter splits a table of one column, whose commas belong to its numbers.
const noDelimiter = ';'

// cellsJudged is enough of a line to tell whether it holds values.
const cellsJudged = 64

// findShape finds a table of values whose headings are not known, if it has any.
func (t *Text) findShape() (shape, error) {
	lines, delimiters := t.head(";\t|,")
	if s, ok := t.shapeByHeading(lines, delimiters); ok {
		return s, nil
	}
	for i, line := range lines {
		if delimiter, ok := delimiterOfValues(line, delimiters); ok {
			return t.settleCommas(shapeAround(lines[:i+1], delimiter))
		}
	}
	return shape{}, errors.New("there is no row of numbers; write a value on each line, or a time and values")
}

// shapeByHeading finds a heading such as "Time" with a time below it.
func (t *Text) shapeByHeading(lines []line, delimiters []rune) (shape, bool) {
	valueRows := 0
	for i := 0; i+1 < len(lines) && valueRows < 2; i++ {
		for _, delimiter := range delimiters {
			header := lines[i].split(delimiter)
			column := slices.IndexFunc(header, t.headsTime)
			if column < 0 || len(header) < 2 || census(header)[dateCell] > 0 {
				continue
			}
			if row := firstRow(lines[i+1:]).split(delimiter); column < len(row) && slices.Contains([]kind{numberCell, dateCell}, kindOf(row[column])) {
				return shape{first: lines[i], delimiter: delimiter, headed: true, width: min(len(header), filled(row))}, true
			}
		}
		if _, ok := delimiterOfValues(lines[i], delimiters); ok {
			valueRows++
		}
	}
	return shape{}, false
}

// firstRow passes over comments.
func firstRow(lines []line) line {
	return lines[max(slices.IndexFunc(lines, func(l line) bool { return !strings.HasPrefix(l.text, "#") }), 0)]
}

func census(cells []string) (count [kinds]int) {
	for _, cell := range cells[:min(len(cells), cellsJudged)] {
		count[kindOf(cell)]++
	}
	return count
}

// delimiterOfValues finds how to split a line so that it is a row of values.
func delimiterOfValues(l line, delimiters []rune) (rune, bool) {
	for _, delimiter := range delimiters {
		cells := l.split(delimiter)
		if len(cells) < 2 {
			continue
		}
		count := census(cells)
		values := count[numberCell] + count[gapCell]
		if count[textCell] == 0 && values+count[dateCell] > 0 || count[dateCell] > 0 && values > 0 ||
			count[numberCell] > 1 || kindOf(cells[0]) == numberCell {
			return delimiter, true
		}
	}
	count := census(l.split(noDelimiter))
	return noDelimiter, count[textCell] == 0 && count[numberCell]+count[gapCell] > 0
}

// shapeAround gives the table of the last line, which holds values. Lines above
// it that hold anything like a number are its rows too, so that a bad first row
// is reported rather than taken for a header.
func shapeAround(lines []line, delimiter rune) shape {
	s := shape{first: lines[len(lines)-1], delimiter: delimiter}
	row := s.first.split(delimiter)
	s.width = max(filled(row), min(len(row), 2))
	for i, above := range slices.Backward(lines[:len(lines)-1]) {
		cells := above.split(delimiter)
		switch {
		case len(cells) == 0, isRemark(cells[:1], s.width):
		case len(cells) == 1 && s.width > 1: // a title, or else a header over decimal commas
			s.titled = true
			return s
		case slices.ContainsFunc(cells, beginsAsValue.MatchString),
			s.width == 1 && i > 0 && lines[i-1].above+1 == above.above && holdsNumber.MatchString(cells[0]): // right below a header
			s.first = above
		default:
			s.first, s.headed, s.width = above, true, min(s.width, len(cells))
			return s
		}
	}
	return s
}

var (
	beginsAsValue = regexp.MustCompile(`^[\d+.-]|` + spreadsheetError.String())
	holdsNumber   = regexp.MustCompile(`(?:^|[^\pL\p{Nd}])\p{Nd}`)
)
