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
	now            time.Time
	unknownColumns []string
	firstUnzoned   string // where a time was first taken to be in UTC
	repeatedLines  []int
	rejections     [rejectionCount]struct {
		count int
		first string
	}
}

// rejection is why a sample became unknown.
type rejection int

const (
	notFinite rejection = iota
	negativeLag
	rejectionCount
)

var rejectionWords = [rejectionCount]string{notFinite: "NaN or infinite", negativeLag: "a negative backlog, as where an offset is missing"}

// rejects reports whether a value is an exporter's way to say that it has none.
func (c column) rejects(value float64) (why rejection, rejected bool) {
	if !isFinite(value) {
		return notFinite, true
	}
	return negativeLag, c == colBacklog && value < 0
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
	if err := checkPast(end, n.now, zoned); err != nil {
		return end, fmt.Errorf("%s %w", table.Quote(times.Cell(row)), err)
	}
	return end.Truncate(time.Millisecond), nil
}

func (n *csvNotes) noteRejected(why rejection, where func() string) {
	if n.rejections[why].count++; n.rejections[why].count == 1 {
		n.rejections[why].first = where()
	}
}

func (n *csvNotes) rejected() int {
	return n.rejections[notFinite].count + n.rejections[negativeLag].count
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
	for why, r := range n.rejections {
		if r.count > 0 {
			warnings = append(warnings, fmt.Sprintf("%s (%s) became unknown, first on %s", counted(r.count, "rejected sample"), rejectionWords[why], r.first))
		}
	}
	return warnings
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
