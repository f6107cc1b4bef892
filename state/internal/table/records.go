package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// records splits text into rows of any width.
type records struct {
	text       string
	linesAbove int
	source     io.LimitedReader // ends where one row has grown too long
	csv        *csv.Reader
	raw        string // the last row as it was written
}

func newRecords(text string, linesAbove int, delimiter rune) *records {
	r := &records{text: text, linesAbove: linesAbove, source: io.LimitedReader{R: strings.NewReader(text)}}
	r.csv = csv.NewReader(&r.source)
	r.csv.Comma = delimiter
	r.csv.FieldsPerRecord = -1
	r.csv.ReuseRecord = true
	r.csv.TrimLeadingSpace = !unicode.IsSpace(delimiter)
	return r
}

// next returns [io.EOF] after the last row. It reuses the cells of the one before.
func (r *records) next() (Row, error) {
	// Empty lines before a row count towards it, and the reader looks ahead.
	from := int(r.csv.InputOffset())
	start := len(r.text) - len(strings.TrimLeft(r.text[from:], "\n"))
	r.source.N = int64(start-from) + maxLine + chunkSize
	cells, err := r.csv.Read()
	if errors.Is(err, io.EOF) {
		return Row{}, err
	}
	r.raw = strings.TrimSuffix(r.text[start:r.csv.InputOffset()], "\n")
	row := Row{Cells: cells}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		row.Line, err = bad.StartLine+r.linesAbove, bad.Err
		if loose, ok := splitLoosely(r.raw, r.csv.Comma); ok {
			row.Cells, err = loose, nil
		}
	} else if err == nil {
		row.Line, _ = r.csv.FieldPos(0)
		row.Line += r.linesAbove
	}
	switch {
	case len(r.raw) > maxLine:
		return row, atLine(row.Line, errRow)
	case err != nil:
		return row, atLine(row.Line, err)
	case len(row.Cells) > maxColumns:
		return row, atLine(row.Line, errColumns)
	}
	for i, cell := range row.Cells {
		if len(cell) > maxCell {
			return row, fmt.Errorf("line %d, column %d: %w", row.Line, i+1, errCell)
		}
		row.Cells[i] = strings.TrimFunc(cell, isBlank)
	}
	return row, nil
}

// splitLoosely reads a line whose one fault is space outside the quotes of a cell.
func splitLoosely(line string, delimiter rune) (cells []string, ok bool) {
	cells = strings.SplitN(line, string(delimiter), maxColumns+1)
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = cell[1 : len(cell)-1]
		}
		if cells[i] = cell; strings.ContainsAny(cell, "\"\n") {
			return nil, false
		}
	}
	return cells, true
}

// filled counts the cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
