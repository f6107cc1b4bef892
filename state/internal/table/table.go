package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Table is the rows below a header. It keeps only their text, and splits it
// again for each pass.
type Table struct {
	*Text
	shape
	Header Row // its cells are empty where the file has none
	Len    int

	written []string // the header, as the file may repeat it
	// Unless they are equal, these columns hold the halves of one time.
	date, clock int
}

// Row has a cell for each of the header's, with no space around it.
type Row struct {
	Line  int
	Cells []string
}

// shape is where a table begins, and how its rows are split.
type shape struct {
	first     line
	delimiter rune
	headed    bool // the first line is a header
	titled    bool // a line of one cell stands above it
	width     int  // at least; a header may name more columns
}

// table checks the width of every row, so that no later pass can fail.
func (t *Text) table(s shape) (*Table, error) {
	table := &Table{Text: t, shape: s}
	if s.headed {
		header, err := table.records().next()
		if err != nil {
			return nil, err
		}
		table.written = header.Cells[:filled(header.Cells)]
	}
	table.Header = Row{Line: s.first.above + 1, Cells: make([]string, max(s.width, len(table.written)))}
	copy(table.Header.Cells, table.written)
	if err := table.scan(func(Row) bool { table.Len++; return true }); err != nil {
		return nil, err
	}
	table.joinDateAndClock()
	return table, nil
}

func (t *Table) records() *records {
	return newRecords(t.text[t.first.offset:], t.first.above, t.delimiter)
}

// Rows yields each row, whose cells last until the next.
func (t *Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		_ = t.scan(func(row Row) bool {
			if t.date != t.clock {
				row.Cells[t.date], row.Cells[t.clock] = "", row.Cells[t.date]+" "+row.Cells[t.clock]
			}
			return yield(row)
		})
	}
}

func (t *Table) scan(yield func(Row) bool) error {
	width := len(t.Header.Cells)
	for records := t.records(); ; {
		row, err := records.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch n := filled(row.Cells); {
		case n == 0 && (width > 1 || !strings.Contains(records.raw, `"`)): // alone on a line, "" is an empty cell
		case n > 0 && slices.Equal(row.Cells[:n], t.written): // and again where files were joined
		case isRemark(row.Cells, width):
		case len(row.Cells) < width:
			return t.cellError(row.Line, len(row.Cells), fmt.Errorf("the row ends after %d of the table's %d cells", len(row.Cells), width))
		case n > width:
			return fmt.Errorf("line %d, column %d: the row has %d cells and the table %d; put quotes around a cell that holds %q", row.Line, n, n, width, t.delimiter)
		case !yield(Row{Line: row.Line, Cells: row.Cells[:width]}):
			return nil
		}
	}
}

// isRemark knows a comment, and a fence that was pasted from Markdown.
func isRemark(cells []string, width int) bool {
	if strings.HasPrefix(cells[0], "#") {
		isValue := width == 1 && spreadsheetError.MatchString(cells[0])
		return !isValue && (filled(cells) == 1 || len(cells) < width)
	}
	return cells[0] == "```" && filled(cells) == 1
}

// joinDateAndClock makes one column of a date and a time of day that have one each.
func (t *Table) joinDateAndClock() {
	var dates, clocks []int
	for row := range t.Rows() {
		for i, cell := range row.Cells {
			if kindOf(cell) != dateCell {
				continue
			}
			if date, clock, _ := splitTime(cell); clock == "" {
				dates = append(dates, i)
			} else if date == "" {
				clocks = append(clocks, i)
			}
		}
		break
	}
	if len(dates) == 1 && len(clocks) == 1 {
		t.date, t.clock = dates[0], clocks[0]
		t.Header.Cells[t.date] = ""
	}
}

func (t *Table) cellError(line, column int, err error) error {
	return fmt.Errorf("line %d, column %.60s: %w", line, cmp.Or(t.Header.Cells[column], strconv.Itoa(column+1)), err)
}
