package terminal

import "strings"

// Table lines cells up by the columns that they take on screen, which
// text/tabwriter cannot do for colour or wide characters.
type Table struct {
	rows [][]Span
}

// NewTable starts a table, with a heading row if there are headings.
func NewTable(headings ...string) *Table {
	var table Table
	if len(headings) > 0 {
		row := make([]Span, len(headings))
		for i, heading := range headings {
			row[i] = Bold.Text(heading)
		}
		table.Add(row...)
	}
	return &table
}

// Add appends a row.
func (t *Table) Add(cells ...Span) { t.rows = append(t.rows, cells) }

func (t *Table) widths() []int {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell.text))
		}
	}
	return widths
}

const gutter = 2

// Table writes a table.
func (s *Stream) Table(table *Table) {
	widths := table.widths()
	var text strings.Builder
	for _, row := range table.rows {
		var line []Span
		for i, cell := range row {
			line = append(line, cell, Plain.Text(strings.Repeat(" ", widths[i]-width(cell.text)+gutter)))
		}
		text.WriteString(strings.TrimRight(s.render(line), " ") + "\n")
	}
	s.print(text.String())
}
