package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
)

var (
	// shortFirst is a date in numbers that does not begin with a whole year.
	shortFirst = regexp.MustCompile(`^(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d)$`)
	dateNoise  = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b|\bAT\b|[,./-]`)

	plainLayouts   = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06"}
	orderedLayouts = map[lang.DateOrder][]string{
		lang.DayFirst:   {"2 1 2006", "2 1 06"},
		lang.MonthFirst: {"1 2 2006", "1 2 06"},
		lang.YearFirst:  {"06 1 2"},
	}
)

// orderOf gives what a date such as 25/12/2026 proves by itself, if anything.
func orderOf(date string) lang.DateOrder {
	parts := shortFirst.FindStringSubmatch(date)
	if parts == nil {
		return ""
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[3])
	switch {
	case second > 12:
		return lang.MonthFirst
	case first > 12, parts[2] == ".":
		return lang.DayFirst
	}
	return ""
}

// dateOrder is empty unless some dates of a column prove an order, and none proves another.
func (t *Table) dateOrder(column int) (order lang.DateOrder) {
	for row := range t.Rows() {
		date, _, _ := splitTime(row.Cells[column])
		if proved := orderOf(date); proved != "" && order != "" && proved != order {
			return ""
		} else if proved != "" {
			order = proved
		}
	}
	return order
}

// readDate returns midnight in UTC.
func (ts Times) readDate(cell, date string) (time.Time, error) {
	parts := shortFirst.FindStringSubmatch(date)
	if parts == nil {
		if day, ok := parseDate(date, plainLayouts); ok {
			return day, nil
		}
		return time.Time{}, notATime(cell)
	}
	order := ts.table.DateOrder
	if order == "" && parts[2] == "-" && len(parts[4]) == 2 {
		return time.Time{}, fmt.Errorf("%s could have the year first or last; %s",
			Quote(cell), ts.table.Advice("date-order", string(lang.YearFirst), string(lang.DayFirst), string(lang.MonthFirst)))
	}
	if order = cmp.Or(order, orderOf(date)); order == "" {
		order = ts.order()
	}
	if order == "" && parts[1] != parts[3] {
		return time.Time{}, fmt.Errorf("%s could have the day or the month first, and the other rows do not settle which; %s",
			Quote(cell), ts.table.Advice("date-order", string(lang.DayFirst), string(lang.MonthFirst)))
	}
	order = cmp.Or(order, lang.DayFirst)
	if day, ok := parseDate(date, orderedLayouts[order]); ok {
		return day, nil
	}
	return time.Time{}, fmt.Errorf("%s is not a date in the order %s", Quote(cell), order)
}

func parseDate(date string, layouts []string) (time.Time, bool) {
	return parseAny(strings.Join(strings.Fields(dateNoise.ReplaceAllString(date, "$1 ")), " "), layouts...)
}

// longestTime is longer than any spelling of a time.
const longestTime = 80

// looksLikeDate reports whether a cell is a date or a time of day, and not a plain number.
func looksLikeDate(cell string) bool {
	if len(cell) > longestTime || !strings.ContainsAny(cell, "0123456789") ||
		strings.Trim(cell, "0123456789.,") == "" && strings.Count(cell, ".") < 2 {
		return false
	}
	if _, _, ok := readDigits(cell); ok {
		return true
	}
	date, clock, _ := splitTime(cell)
	if date == "" || shortFirst.MatchString(date) {
		return date != "" || clock != ""
	}
	_, ok := parseDate(date, plainLayouts)
	return ok
}
