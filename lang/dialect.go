package lang

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Dialect settles what a CSV file or a trace may leave open. Where a field is
// empty, the file has to settle it.
type Dialect struct {
	TimeColumn   string // the heading of the column that holds the time
	Zone         Zone   // of times that name none
	RepeatedHour RepeatedHour
	DateOrder    DateOrder
	Decimal      DecimalMark
}

// DateOrder says how to read 03/04/26.
type DateOrder string

// The orders of a date.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// DecimalMark says how to read 1,667.
type DecimalMark string

// The decimal marks.
const (
	DecimalPoint DecimalMark = "point"
	DecimalComma DecimalMark = "comma"
)

// RepeatedHour says how to read a time that clocks show twice as they go back.
type RepeatedHour string

// The two passes through a repeated hour.
const (
	FirstPass  RepeatedHour = "first"
	SecondPass RepeatedHour = "second"
)

// Zone is a name such as "Europe/Berlin", an offset such as "+01:00", or
// "Local". The empty Zone is UTC.
type Zone string

var zoneOffset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$`)

// Location finds the zone's rules.
func (z Zone) Location() (*time.Location, error) {
	if parts := zoneOffset.FindStringSubmatch(string(z)); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + parts[3])
		return time.FixedZone(string(z), hours*3600+minutes*60), nil
	}
	location, err := time.LoadLocation(string(z))
	if err != nil {
		return nil, fmt.Errorf(`there is no time zone %.60q; write a name such as "Europe/Berlin", an offset such as "+01:00", "UTC" or "Local"`, z)
	}
	return location, nil
}
