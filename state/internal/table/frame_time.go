package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// timeHeading matches the [Key] of such headings as "Time", "timestamp_ms" and "Elapsed (s)".
var timeHeading = regexp.MustCompile(`^(?:(?:unix|epoch|elapsed)?(?:time|timestamp|datetime|date|ts|t)|unix|epoch|elapsed|zeit)(?:utc|s|sec|seconds|ms|min)?$`)

// countHeadings may head a count of steps, but also a value.
var countHeadings = []string{"second", "seconds", "minute", "minutes", "hour", "hours", "day", "days", "step", "index"}

func (t *Text) headsTime(heading string) bool {
	if t.TimeColumn != "" {
		return Key(heading) == Key(t.TimeColumn)
	}
	return timeHeading.MatchString(Key(heading))
}

// findTime gives the column of times, or noColumn.
func (t *Table) findTime(columns []column) (int, error) {
	headed := func(c column) bool { return t.headsTime(c.heading) }
	leads := func(c column) bool {
		return c == columns[0] && Key(c.heading) != "value" && (len(columns) == 2 || len(columns) > 2 && !t.headed)
	}
	rises := func(c column) bool { return t.steps(c.index).rise }
	regular := func(c column) bool { return t.steps(c.index) != progress{} }
	signs := []func(column) bool{ // the surest first
		func(c column) bool { return c.kind == dateCell && headed(c) },
		func(c column) bool { return c.kind == dateCell },
		func(c column) bool { return headed(c) && leads(c) && rises(c) },
		func(c column) bool {
			return headed(c) && (c == columns[0] || !leads(columns[0]) || !rises(columns[0]) || regular(c))
		},
		func(c column) bool { return leads(c) && rises(c) },
		func(c column) bool { return slices.Contains(countHeadings, Key(c.heading)) },
		func(c column) bool { _, isUnix, _ := readDigits(c.first); return isUnix },
		func(c column) bool { return leads(c) && regular(c) },
	}
	switch {
	case t.TimeColumn != "" && !slices.ContainsFunc(columns, headed):
		return 0, atLine(t.Header.Line, fmt.Errorf("there is no column %s to take the time from", Quote(t.TimeColumn)))
	case t.TimeColumn != "":
		return columns[slices.IndexFunc(columns, headed)].index, nil
	case len(t.Header.Cells) == 1, len(columns) == 1 && t.delimiter == '\t' && columns[0].kind != dateCell: // stray tabs
		return noColumn, nil
	}
	for _, sign := range signs {
		switch found := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !sign(c) }); len(found) {
		case 0:
		case 1:
			return found[0].index, nil
		default:
			return 0, t.severalTimes(found[0], found[1])
		}
	}
	if len(columns) == 2 && columns[0].kind == textCell && !t.headed {
		return columns[0].index, nil // so that its first bad time is reported
	}
	return noColumn, nil
}

func (t *Table) severalTimes(a, b column) error {
	if !t.headed {
		return atLine(t.Header.Line, fmt.Errorf("%s or %s could be the time; add a header that calls one of them time", Quote(a.first), Quote(b.first)))
	}
	return atLine(t.Header.Line, fmt.Errorf("column %s or %s could hold the time; %s", Quote(a.heading), Quote(b.heading), t.Advice("time-column", "HEADING")))
}

// progress is how the numbers of a column follow one another.
type progress struct {
	rise bool // from each row to the next
	fall bool
	even bool // once they are sorted
}

// steps passes over a few cells that are not numbers, which are reported later.
func (t *Table) steps(column int) (p progress) {
	numbers, values := t.Numbers([]int{column}), make([]float64, 0, t.Len)
	numbers.Guessed = func(string) {}
	for row := range t.Rows() {
		if value, err := numbers.Read(row.Cells[column], countUnits); err == nil {
			values = append(values, value)
		}
	}
	if 2*len(values) < t.Len {
		return p
	}
	p = progress{rise: slices.IsSorted(values), even: true}
	slices.Reverse(values)
	p.fall = slices.IsSorted(values)
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		step, first := values[i]-values[i-1], values[1]-values[0]
		if !(step > 0) {
			return progress{}
		}
		p.even = p.even && math.Abs(step-first) < first/1000
	}
	return p
}

// Offsets returns a reader of where each row lies in time, in no set unit and
// from no set start. It also takes dates alone, and plain counts such as 0, 60, 120.
func (f *Frame) Offsets(guessed func(cell string)) func(Row) (float64, error) {
	times := f.Times()
	times.dateAlone = true
	if !f.counts() {
		return func(row Row) (float64, error) {
			at, _, err := times.Read(row)
			return float64(at.UnixMicro()), err
		}
	}
	numbers := f.Table.Numbers([]int{f.time})
	numbers.Guessed = guessed
	return func(row Row) (float64, error) {
		count, err := numbers.Read(row.Cells[f.time], countUnits)
		if kindOf(row.Cells[f.time]) != numberCell || math.IsNaN(count) || math.IsInf(count, 0) {
			return 0, fmt.Errorf(`%s is not a timestamp, such as "2026-01-31 09:30:00" or 1769851800`, Quote(row.Cells[f.time]))
		}
		return count, err
	}
}

var countUnits = Durations(time.Second)

// counts reports whether the column of times holds plain numbers. Unix times
// are among them, but not the dates 20260131 or 46053.5, which must be converted.
func (f *Frame) counts() bool {
	calendar := true
	for row := range f.Rows() {
		cell := row.Cells[f.time]
		if looksLikeDate(cell) {
			return false
		}
		if calendar {
			_, isUnix, isTime := readDigits(cell)
			_, isDate := parseAny(cell, "20060102")
			calendar = isTime && !isUnix || isDate && (strings.HasPrefix(cell, "19") || strings.HasPrefix(cell, "20"))
		}
	}
	return !calendar
}
