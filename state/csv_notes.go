package state

import (
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/internal/table"
)

// columnsNamed is how many unknown columns get a warning each.
const columnsNamed = 20

// csvNotes are what a user should know of a file that was accepted.
type csvNotes struct {
	unknownColumns []string
	firstUnzoned   string // where a time was first taken to be in UTC
	repeatedLines  []int
	rejected       int
	firstRejected  string
}

// readTime reads the end of an interval.
func (n *csvNotes) readTime(times table.Times, row table.Row) (time.Time, error) {
	end, zoned, err := times.Read(row)
	switch {
	case err != nil:
		return end, err
	case end.Unix() < 0:
		return end, fmt.Errorf("%s is before 1970", table.Quote(times.Cell(row)))
	case end.Year() > 9999: // by its offset, so that it could not be exported
		return end, fmt.Errorf("%s is after 9999", table.Quote(times.Cell(row)))
	case !zoned && n.firstUnzoned == "":
		n.firstUnzoned = fmt.Sprintf("%s on line %d", table.Quote(times.Cell(row)), row.Line)
	}
	return end.Truncate(time.Millisecond), nil
}

func (n *csvNotes) noteRejected(where func() string) {
	if n.rejected++; n.rejected == 1 {
		n.firstRejected = where()
	}
}

func (n *csvNotes) warnings() (warnings []string) {
	for _, heading := range n.unknownColumns[:min(len(n.unknownColumns), columnsNamed)] {
		warnings = append(warnings, fmt.Sprintf("column %s is not one of vrb's, and was not imported", table.Quote(heading)))
	}
	if more := len(n.unknownColumns) - columnsNamed; more > 0 {
		warnings = append(warnings, "the same goes for "+counted(more, "more column"))
	}
	if n.firstUnzoned != "" {
		warnings = append(warnings, fmt.Sprintf("times with no zone were read as UTC, first %s; if they are local, give -timezone, such as -timezone Europe/Berlin", n.firstUnzoned))
	}
	if count := len(n.repeatedLines); count > 0 {
		warnings = append(warnings, fmt.Sprintf("%s replaced an earlier one with the same time, topology and worker, first on line %d",
			counted(count, "row"), slices.Min(n.repeatedLines)))
	}
	if n.rejected > 0 {
		warnings = append(warnings, fmt.Sprintf("%s (NaN or infinite) became unknown, first on %s", counted(n.rejected, "rejected sample"), n.firstRejected))
	}
	return warnings
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
