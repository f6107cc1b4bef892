package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Times reads the times of one column.
type Times struct {
	table     *Table
	column    int
	dateAlone bool // a date with no time of day is its midnight
	// What the whole column shows is found only if a cell needs it.
	order  func() lang.DateOrder
	passes func() map[int]lang.RepeatedHour
}

// Times returns a reader that settles what it can from the rest of the column.
func (t *Table) Times(column int) Times {
	ts := Times{table: t, column: column, order: sync.OnceValue(func() lang.DateOrder { return t.dateOrder(column) })}
	ts.passes = sync.OnceValue(ts.findPasses)
	return ts
}

// Read returns a row's time in UTC. If neither the cell nor the dialect has a
// zone, it is taken to be in UTC, and is not zoned.
func (ts Times) Read(row Row) (t time.Time, zoned bool, err error) {
	t, zoned, err = ts.written(ts.Cell(row))
	if err != nil || zoned || ts.table.Zone == "" {
		return t, zoned, err
	}
	t, err = ts.local(row, t)
	return t, true, err
}

// Cell gives a row's time as it is written.
func (ts Times) Cell(row Row) string { return row.Cells[ts.column] }

// written gives the instant that a cell names, or if it has no zone, what the clock showed.
func (ts Times) written(cell string) (t time.Time, zoned bool, err error) {
	if t, err := time.Parse(time.RFC3339, cell); err == nil {
		return t.UTC(), true, nil
	}
	if t, err := time.Parse(time.DateTime, cell); err == nil {
		return t, false, nil
	}
	if t, zoned, ok := readDigits(cell); ok {
		return t.UTC(), zoned, nil
	}
	date, clock, zone := splitTime(cell)
	sinceMidnight, ok := readClock(clock)
	if !ok && (clock != "" || !ts.dateAlone) {
		return t, false, notATime(cell)
	}
	day, err := ts.readDate(cell, date)
	if err != nil || zone == "" {
		return day.Add(sinceMidnight), false, err
	}
	t, err = ts.inZone(cell, day.Add(sinceMidnight), zone)
	return t, true, err
}

func notATime(cell string) error {
	return fmt.Errorf("%s is not a date with a time of day; write it as 2026-12-25T10:01:00Z, or with an offset such as +01:00", Quote(cell))
}

var clockAndZone = regexp.MustCompile(`T?(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]\.?M\.?)?) ?` +
	`((?:UTC|GMT)?[+-]\d{1,2}(?::?\d\d)?(?: [A-Z]{3,5}$)?|UTC|GMT|(?:[A-Z]{2,4}T|MSK)\b|Z|)`)

// splitTime takes the clock and the zone out of a cell, and leaves the date.
func splitTime(cell string) (date, clock, zone string) {
	text := strings.ToUpper(strings.Join(strings.Fields(Unescape(cell)), " "))
	parts := clockAndZone.FindStringSubmatch(text)
	if parts == nil {
		return text, "", ""
	}
	found, clock, zone := parts[0], parts[1], parts[2]
	if zone == "OCT" || zone == "SAT" {
		found, zone = strings.TrimSuffix(found, zone), ""
	}
	return strings.Trim(strings.Replace(text, found, " ", 1), " ,_"), clock, zone
}

var meridiem = strings.NewReplacer(" ", "", "A.M.", "AM", "P.M.", "PM")

func readClock(clock string) (time.Duration, bool) {
	t, ok := parseAny(meridiem.Replace(clock), "15:04:05", "15:04", "3:04:05PM", "3:04PM")
	return t.Sub(t.Truncate(24 * time.Hour)), ok
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// A number is taken for a time only if it falls in about this century.
const (
	firstUnixSecond, lastUnixSecond = 9e8, 5e9
	firstSerialDay, lastSerialDay   = 36526, 73050
)

// serialEpoch is day 0 of a spreadsheet.
var serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// readDigits reads basic ISO 8601, Unix time in any usual unit, or a spreadsheet's count of days.
func readDigits(cell string) (t time.Time, zoned, ok bool) {
	if t, ok := parseAny(cell, "20060102T150405Z0700"); ok {
		return t, true, true
	}
	if t, ok := parseAny(cell, "20060102T150405", "20060102150405"); ok {
		return t, false, true
	}
	if t, ok := parseAny(cell, "200601021504"); ok && strings.HasPrefix(cell, "20") {
		return t, false, true
	}
	// An exponent is refused: a spreadsheet that shows one has dropped digits.
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || strings.Trim(cell, "0123456789.,") != "" {
		return t, false, false
	}
	if number >= firstSerialDay && number <= lastSerialDay {
		return serialEpoch.Add(time.Duration(number * 24 * float64(time.Hour))).Round(time.Second), false, true
	}
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := number / perSecond; seconds >= firstUnixSecond && seconds <= lastUnixSecond {
			return time.UnixMilli(int64(math.Round(seconds * 1e3))), true, true
		}
	}
	return t, false, false
}
