package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vrebalance/vrb/lang"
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
		if count[textCell] == 0 && values+count[dateCell] > 0 || count[dateCell] > 0 && values > 0 || count[numberCell] > 1 {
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
	for _, above := range slices.Backward(lines[:len(lines)-1]) {
		cells := above.split(delimiter)
		switch {
		case len(cells) == 0, strings.HasPrefix(cells[0], "#"):
		case len(cells) == 1 && s.width > 1: // a title, or else a header over decimal commas
			s.titled = true
			return s
		case slices.ContainsFunc(cells, beginsAsNumber):
			s.first = above
		default:
			s.first, s.headed, s.width = above, true, min(s.width, len(cells))
			return s
		}
	}
	return s
}

func beginsAsNumber(cell string) bool { return strings.IndexAny(cell, "0123456789+-.") == 0 }

var (
	// commaNumber is a line that may be one number. A longer first part is a Unix time.
	commaNumber = regexp.MustCompile(`^(\d{1,8}|\d{1,3}(?:[. \x{a0}\x{202f}]\d{3})+)((?:,\d+)*(?:\.\d+)?)$`)
	thousands   = regexp.MustCompile(`^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
)

// commas is what the lines of a table show of what their commas are for.
type commas struct {
	example        line // the first that has one
	someLack       bool
	allThousands   bool // each could set off thousands
	firstPartsRise bool // as times do
}

// settleCommas decides whether lines such as 1,200 hold a time and a value, or one number.
func (t *Text) settleCommas(s shape) (shape, error) {
	if s.headed && s.width > 1 || s.width > 1 && s.delimiter != ',' {
		return s, nil
	}
	c, doubtful := t.surveyCommas(s)
	if !doubtful {
		return s, nil
	}
	single := s
	single.delimiter, single.width = noDelimiter, 1
	named := s.headed || s.titled
	switch {
	case t.Decimal == lang.DecimalComma, t.Decimal == lang.DecimalPoint && c.allThousands:
		return single, nil
	case t.Decimal == lang.DecimalPoint, c.firstPartsRise && !c.allThousands && !c.someLack && !named:
		return s, nil
	case named && c.someLack, !c.firstPartsRise && (named || c.someLack):
		return single, nil
	}
	return s, atLine(c.example.above+1, fmt.Errorf("in %s the comma may split a timestamp from a value, mark decimals or group thousands; add the header timestamp,value, or %s",
		Quote(c.example.text), t.Advice("decimal", string(lang.DecimalComma), string(lang.DecimalPoint))))
}

// surveyCommas is doubtful if a line has a comma, and each could be one number.
func (t *Text) surveyCommas(s shape) (c commas, doubtful bool) {
	if !strings.Contains(t.text[s.first.offset:], ",") {
		return c, false
	}
	c.allThousands, c.firstPartsRise = true, true
	here, last := line{above: s.first.above - 1}, -1.0
	for text := range strings.Lines(t.text[s.first.offset:]) {
		here.text, here.above = strings.TrimSpace(text), here.above+1
		if s.headed && here.above == s.first.above || IsMissing(here.text) || strings.EqualFold(here.text, "NaN") || isRemark([]string{here.text}, 1) {
			continue
		}
		parts := commaNumber.FindStringSubmatch(here.text)
		if parts == nil {
			return c, false
		}
		if strings.Contains(here.text, ",") {
			c.example = cmp.Or(c.example, here)
			c.allThousands = c.allThousands && thousands.MatchString(here.text)
			if strings.Count(here.text, ",")+strings.Count(parts[2], ".") > 1 && !thousands.MatchString(here.text) {
				return c, false
			}
		} else {
			c.someLack = true
		}
		first, err := strconv.ParseFloat(parts[1], 64)
		c.firstPartsRise, last = c.firstPartsRise && err == nil && first > last, first
	}
	return c, c.example.text != ""
}
