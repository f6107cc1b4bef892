// Package trace reads a recorded load: a value on each line, times and values,
// or one series of a dashboard's export.
//
// It is the simulator's way to the reader of observations, so the two take the
// same forms of file.
package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/table"
)

// Options say what a file leaves open.
type Options struct {
	Series  string // a part of its name is enough
	Dialect lang.Dialect
	InBlock bool // they are attributes of a load block, so messages name those and not flags
}

// Trace is a load with its gaps left out.
type Trace struct {
	Points   []Point  // in order of time, from 0; one is above 0
	Warnings []string // of what was assumed
}

// Point is a value of 0 or more, at a number of the file's median steps from the first.
type Point struct{ At, Value float64 }

// ReadFile reads and checks a whole file, which its errors name.
func ReadFile(path string, options Options) (Trace, error) {
	// Each simulation reads it anew, and opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Trace{}, fmt.Errorf("load trace %s is not a regular file; save it to one", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Trace{}, fmt.Errorf("read load trace: %w", err)
	}
	defer file.Close()
	t, err := read(file, options)
	if err != nil {
		return Trace{}, fmt.Errorf("load trace %s: %w", path, err)
	}
	return t, nil
}

func read(source io.Reader, options Options) (Trace, error) {
	reader := table.Reader{Settings: table.Settings{Dialect: options.Dialect, InBlock: options.InBlock}}
	text, err := reader.Read(source)
	if err != nil {
		return Trace{}, err
	}
	frame, err := text.Frame()
	if err != nil {
		return Trace{}, err
	}
	series, err := choose(frame, options.Series)
	if err != nil {
		return Trace{}, err
	}
	var t Trace
	rows, err := t.readRows(frame, series)
	if err != nil {
		return Trace{}, err
	}
	t.Points, err = inSteps(t.oneForEachTime(frame, rows))
	return t, err
}

var errNoLoad = errors.New("it has no value above 0")

func choose(frame *table.Frame, name string) (series int, err error) {
	found := table.Match(frame.Series, name)
	names := make([]string, len(found))
	for i, series := range found {
		names[i] = frame.Series[series]
	}
	advice := frame.Advice("series", "NAME") + " with all or a part of one of these"
	if !frame.Timed() {
		advice = "if one is the time, " + frame.Advice("time-column", "HEADING") + "; otherwise " + advice
	}
	switch {
	case len(frame.Series) == 0:
		return 0, errNoLoad
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		return 0, fmt.Errorf("no series is called %s; there are:%s", table.Quote(name), table.List(frame.Series))
	case name == "":
		return 0, fmt.Errorf("line %d: there are %d series; %s:%s", frame.Header.Line, len(found), advice, table.List(names))
	}
	return 0, fmt.Errorf("%d series match %s; %s:%s", len(found), table.Quote(name), advice, table.List(names))
}

// row is a value as it was read. A gap is NaN.
type row struct {
	Point
	line int
}

// Only the ratios of a trace's values count, so a share of something will do for a load.
var units = table.Rates().With(table.Units{"%": 1, "events": 1, "requests": 1, "req": 1})

func (t *Trace) readRows(frame *table.Frame, series int) (rows []row, err error) {
	var line int
	guessed := func(cell string) {
		if len(t.Warnings) == 0 {
			t.Warnings = append(t.Warnings, fmt.Sprintf("line %d: %s was read with a decimal point; if the point sets off thousands, %s",
				line, table.Quote(cell), frame.Advice("decimal", string(lang.DecimalComma))))
		}
	}
	numbers := frame.Numbers()
	numbers.Guessed = guessed
	var offset func(table.Row) (float64, error)
	if frame.Timed() {
		offset = frame.Offsets(guessed)
	}
	rows = make([]row, 0, frame.Len)
	for cell := range frame.Cells(func(s int) bool { return s == series }) {
		line = cell.Row.Line
		next := row{Point: Point{At: float64(len(rows))}, line: line}
		if offset != nil {
			if next.At, err = offset(cell.Row); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
		}
		if next.Value, err = readValue(numbers, cell.Text); err != nil {
			return nil, frame.ValueError(cell, err)
		}
		rows = append(rows, next)
	}
	return rows, nil
}

func readValue(numbers table.Numbers, cell string) (float64, error) {
	if table.IsMissing(cell) {
		return math.NaN(), nil
	}
	value, err := numbers.Read(cell, units)
	if err == nil && (value < 0 || math.IsInf(value, 0)) {
		err = fmt.Errorf("%s is not a number of 0 or more", table.Quote(cell))
	}
	return math.Abs(value), err // not -0
}

// oneForEachTime sorts the rows, and takes the mean of those that share a time.
func (t *Trace) oneForEachTime(frame *table.Frame, rows []row) []Point {
	// By value too, with gaps first, so that no sum depends on the order of the file.
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Value, b.Value), cmp.Compare(a.line, b.line))
	})
	points, values, warned := make([]Point, 0, len(rows)), 0.0, false
	for i, r := range rows {
		switch last := len(points) - 1; {
		case last < 0 || points[last].At != r.At:
			points, values = append(points, r.Point), 1
		case math.IsNaN(points[last].Value):
			points[last] = r.Point
		default:
			if earlier := rows[i-1]; r.Value != earlier.Value && !warned {
				t.Warnings, warned = append(t.Warnings, repeatWarning(frame, earlier.line, r.line)), true
			}
			values++
			points[last].Value += (r.Value - points[last].Value) / values
		}
	}
	return points
}

func repeatWarning(frame *table.Frame, a, b int) string {
	return fmt.Sprintf("rows with the same time, such as lines %d and %d, count as their mean; if clocks went back, %s",
		min(a, b), max(a, b), frame.Advice("timezone", "ZONE"))
}

// mostSteps is far beyond any gap in a real trace, and leaves a step's fractions exact enough.
const mostSteps = 1e15

// inSteps counts time in median steps from the first value, and leaves out the gaps.
func inSteps(points []Point) ([]Point, error) {
	step := medianStep(points)
	points = slices.DeleteFunc(points, func(p Point) bool { return math.IsNaN(p.Value) })
	if !slices.ContainsFunc(points, func(p Point) bool { return p.Value > 0 }) {
		return nil, errNoLoad
	}
	start := points[0].At
	for i := range points {
		points[i].At = (points[i].At - start) / step
		if !(points[i].At < mostSteps) || i > 0 && points[i].At <= points[i-1].At {
			return nil, errors.New("its times are too far apart to be of one series; write them all in one unit")
		}
	}
	return points, nil
}

func medianStep(points []Point) float64 {
	if len(points) < 2 {
		return 1
	}
	steps := make([]float64, len(points)-1)
	for i := range steps {
		steps[i] = points[i+1].At - points[i].At
	}
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}
