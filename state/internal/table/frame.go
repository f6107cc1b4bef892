package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Frame is a table of series: a column for each, or a column that says which
// one a row belongs to. It may have a column of times.
type Frame struct {
	*Table
	Series []string // their names

	time   int // or noColumn
	values []int
	labels []int
	groups map[string]int // from a row's labels to the first of its series
}

const noColumn = -1

// Cell is one value of a series, as it is written.
type Cell struct {
	Row    Row
	Series int
	Text   string
}

// labelHeadings name the column of a table that has its series as rows.
var labelHeadings = []string{"series", "seriesname", "metric", "name", "field"}

// Frame reads the text as series, whatever their names.
func (t *Text) Frame() (*Frame, error) {
	s, err := t.findShape()
	if err != nil {
		return nil, err
	}
	table, err := t.table(s)
	if err != nil {
		return nil, err
	}
	f := &Frame{Table: table}
	columns := table.survey()
	if f.time, err = table.findTime(columns); err != nil {
		return nil, err
	}
	f.assign(columns)
	return f, f.nameSeries()
}

// column is what the cells of one column look like.
type column struct {
	index   int
	heading string
	first   string // that is not empty
	kind    kind   // of most of its first values; emptyCell if it has none
}

// cellsSurveyed bounds the cells from which the kinds of the columns are learnt.
const cellsSurveyed = 20_000

// survey leaves out the columns that have no heading and no cells.
func (t *Table) survey() (columns []column) {
	all, counts := make([]column, len(t.Header.Cells)), make([][kinds]int, len(t.Header.Cells))
	seen, enough := make([]int, len(all)), min(cellsSurveyed/len(all)+3, 200)
	for row := range t.Rows() {
		for i, cell := range row.Cells {
			if all[i].first = cmp.Or(all[i].first, cell); seen[i] < enough && !IsMissing(cell) {
				counts[i][kindOf(cell)]++
				seen[i]++
			}
		}
	}
	for i, c := range all {
		c.index, c.heading, c.kind = i, t.Header.Cells[i], kind(slices.Index(counts[i][:], slices.Max(counts[i][:])))
		if c.heading != "" || c.first != "" {
			columns = append(columns, c)
		}
	}
	return columns
}

// assign finds the columns of values, and those that tell series apart.
func (f *Frame) assign(columns []column) {
	columns = slices.DeleteFunc(columns, func(c column) bool { return c.index == f.time })
	if len(columns) == 1 {
		f.values = []int{columns[0].index}
		return
	}
	// Beside named columns, one with no name is a data frame's index.
	someNamed := slices.ContainsFunc(columns, func(c column) bool { return c.heading != "" })
	var notes []int
	for _, c := range columns {
		switch {
		case slices.Contains(labelHeadings, Key(c.heading)) && (c.kind == textCell || Key(c.heading) == "series"):
			f.labels = append(f.labels, c.index)
		case c.kind == textCell:
			notes = append(notes, c.index)
		case c.kind != dateCell && (c.heading != "" || !someNamed || c.index > 0):
			f.values = append(f.values, c.index)
		}
	}
	if len(notes) > 0 && f.repeatsTimes() {
		f.labels = append(f.labels, notes...)
	}
}

// repeatsTimes reports whether two rows with the same labels have the same time.
func (f *Frame) repeatsTimes() bool {
	if f.time == noColumn {
		return false
	}
	seen := map[string]bool{}
	for row := range f.Rows() {
		key := f.label(row) + "\x00" + row.Cells[f.time]
		if seen[key] {
			return true
		}
		seen[key] = true
	}
	return false
}

func (f *Frame) label(row Row) string {
	var label strings.Builder
	for _, column := range f.labels {
		if label.Len() > 0 {
			label.WriteByte(' ')
		}
		label.WriteString(row.Cells[column])
	}
	return label.String()
}

func (f *Frame) nameSeries() error {
	headings, uses := make([]string, len(f.values)), map[string]int{}
	for _, column := range f.values {
		uses[f.Header.Cells[column]]++
	}
	for i, column := range f.values {
		if headings[i] = f.Header.Cells[column]; headings[i] == "" || uses[headings[i]] > 1 {
			headings[i] = strings.TrimSpace(headings[i] + " column " + strconv.Itoa(column+1))
		}
	}
	if len(f.labels) == 0 {
		f.Series = headings
		return nil
	}
	f.groups = map[string]int{}
	for row := range f.Rows() {
		label := f.label(row)
		if _, known := f.groups[label]; known {
			continue
		}
		if len(label) > maxCell {
			return atLine(row.Line, errCell)
		}
		if len(f.Series)+len(headings) > maxColumns {
			return atLine(row.Line, errSeries)
		}
		f.groups[label] = len(f.Series)
		for _, heading := range headings {
			if len(headings) == 1 && label != "" {
				f.Series = append(f.Series, label)
			} else {
				f.Series = append(f.Series, strings.TrimSpace(shortened(label, longestName)+" "+shortened(heading, longestName)))
			}
		}
	}
	return nil
}

// Headed reports whether the file names its columns.
func (f *Frame) Headed() bool { return f.headed }

// Timed reports whether the frame has a column of times.
func (f *Frame) Timed() bool { return f.time != noColumn }

// Cells yields, row by row, the cells of the wanted series.
func (f *Frame) Cells(wanted func(series int) bool) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for row := range f.Rows() {
			first := f.groups[f.label(row)]
			for i, column := range f.values {
				if wanted(first+i) && !yield(Cell{Row: row, Series: first + i, Text: row.Cells[column]}) {
					return
				}
			}
		}
	}
}

// Numbers reads the values of any series.
func (f *Frame) Numbers() Numbers { return f.Table.Numbers(f.values) }

// Times reads the times of a frame that has them.
func (f *Frame) Times() Times { return f.Table.Times(f.time) }

// ValueError says where a cell's mistake is.
func (f *Frame) ValueError(c Cell, err error) error {
	if len(f.Series) == 1 {
		return atLine(c.Row.Line, err)
	}
	return fmt.Errorf("line %d, series %s: %w", c.Row.Line, Quote(f.Series[c.Series]), err)
}
