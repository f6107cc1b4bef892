package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vrebalance/vrb/lang"
)

// Numbers reads numbers in the locale of one table.
type Numbers struct {
	// Guessed, if set, is told of each 1.667 that nothing settles, which then
	// has a decimal point rather than being an error.
	Guessed func(cell string)

	table *Table
	// shown is '.' or ',', or 0 where the table shows neither or both.
	shown func() (mark byte, mixed bool)
}

// Numbers returns a reader that learns the decimal mark from the given columns.
func (t *Table) Numbers(columns []int) Numbers {
	return Numbers{table: t, shown: sync.OnceValues(func() (byte, bool) { return t.decimalMark(columns) })}
}

func (t *Table) decimalMark(columns []int) (mark byte, mixed bool) {
	var point, comma bool
	for row := range t.Rows() {
		for _, column := range columns {
			digits, _, _ := splitNumber(row.Cells[column])
			mark, _ := markOf(digits)
			point, comma = point || mark == '.', comma || mark == ','
		}
	}
	switch {
	case comma && !point:
		return ',', false
	case point && !comma:
		return '.', false
	}
	return 0, point
}

var decimalMarks = map[lang.DecimalMark]byte{lang.DecimalPoint: '.', lang.DecimalComma: ','}

// mark gives the decimal mark of a cell's digits, or 0 if they need none.
func (n Numbers) mark(cell, digits string) (byte, error) {
	mark, ambiguous := markOf(digits)
	if stated := decimalMarks[n.table.Decimal]; stated != 0 {
		if mark != 0 && mark != stated {
			return 0, fmt.Errorf("%s is not a number with a decimal %s", Quote(cell), n.table.Decimal)
		}
		return stated, nil
	}
	if !ambiguous {
		return mark, nil
	}
	mark, mixed := n.shown()
	switch point := strings.Contains(digits, "."); {
	case mark != 0:
		return mark, nil
	case point && !mixed && n.table.delimiter == ',': // as in any plain CSV
		return '.', nil
	case point && n.Guessed != nil:
		n.Guessed(cell)
		return '.', nil
	}
	return 0, fmt.Errorf("%s could have a decimal mark or a thousands separator, and the other cells do not settle which; %s",
		Quote(cell), n.table.Advice("decimal", string(lang.DecimalPoint), string(lang.DecimalComma)))
}

// Read returns a cell's number, which may be NaN or infinite.
func (n Numbers) Read(cell string, units Units) (float64, error) {
	value, _, err := n.Measure(cell, units)
	return value, err
}

// Measure is [Numbers.Read] that also tells whether the number is bare of any unit.
func (n Numbers) Measure(cell string, units Units) (value float64, bare bool, err error) {
	digits, exponent, suffix := splitNumber(cell)
	if digits == "" {
		if value, ok := readNonFinite(cell); ok {
			return value, false, nil
		}
		return 0, false, notANumber(cell)
	}
	mark, err := n.mark(cell, digits)
	if err != nil {
		return 0, false, err
	}
	if value, err = strconv.ParseFloat(plain(digits, mark)+exponent, 64); err != nil {
		return 0, false, notANumber(cell)
	}
	return units.apply(cell, value, suffix)
}

func notANumber(cell string) error { return fmt.Errorf("%s is not a number", Quote(cell)) }

func readNonFinite(cell string) (float64, bool) {
	switch strings.ToLower(strings.TrimLeft(cell, "+-")) {
	case "nan":
		return math.NaN(), true
	case "inf", "infinity", "∞":
		return math.Inf(1), true
	}
	return 0, false
}

var (
	numberParts = regexp.MustCompile(`^([+-]?(?:\d{1,3}(?:[\pZ'’_]\d{3})+\b)?[\d.,]*)([eE][+-]?\d+)?\pZ*(.*)$`)
	groupSpaces = regexp.MustCompile(`[\pZ'’_]`)
	// grouped has thousands, or lakhs, set off by one mark.
	grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+)$`)
)

// splitNumber gives the digits with their sign, points and commas, and what follows them.
func splitNumber(cell string) (digits, exponent, unit string) {
	if strings.Trim(cell, "0123456789.,") == "" {
		return cell, "", ""
	}
	parts := numberParts.FindStringSubmatch(strings.Replace(Unescape(cell), "−", "-", 1))
	if parts == nil || !strings.ContainsAny(parts[1], "0123456789") {
		return "", "", ""
	}
	return groupSpaces.ReplaceAllString(parts[1], ""), parts[2], parts[3]
}

// markOf gives the decimal mark that digits imply. It is 0 for 1667, and also
// for 1,667, which is ambiguous.
func markOf(digits string) (mark byte, ambiguous bool) {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case last < 0:
		return 0, false
	case len(digits)-last != len(".000") || !grouped.MatchString(digits):
		return digits[last], false
	case strings.IndexAny(digits, ".,") == last:
		return 0, true
	case digits[last] == '.':
		return ',', false
	}
	return '.', false
}

// plain drops the thousands separators and makes the decimal mark a point.
// Separators in the wrong places stay, so that the result does not parse.
func plain(digits string, mark byte) string {
	if !strings.Contains(digits, ",") && (mark != ',' || !strings.Contains(digits, ".")) {
		return digits
	}
	whole, fraction, _ := strings.Cut(digits, string(mark))
	if grouped.MatchString(whole) {
		whole = strings.ReplaceAll(strings.ReplaceAll(whole, ",", ""), ".", "")
	}
	return whole + "." + fraction
}
