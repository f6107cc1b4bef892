package state

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/table"
	"github.com/vrebalance/vrb/state/record"
)

// CSV is the checked observations of one import.
type CSV struct {
	Observations []record.Observation // of each file, by topology and then by time
	Rows         int
	Rejected     int      // NaN and infinite samples and negative backlogs, which became unknown
	Warnings     []string // to show to the user; they tell of the rejected samples
	Series       []SeriesUse
}

// CSVFile is one file of an import.
type CSVFile struct {
	Name    string
	Content io.Reader
}

// CSVOptions are the flags of an import, by whose names its messages give advice.
type CSVOptions struct {
	Dialect lang.Dialect
	Now     time.Time // later rows are refused, unless it is zero

	// With any Series, the files are a dashboard's exports. The rest is for those alone.
	Series   []SeriesChoice
	Topology string             // may be empty where there is only one
	Units    map[Measure]string // of numbers that have none
	Window   time.Duration      // of one observation; 0 for one that suits the series
}

// ReadCSV reads and checks a whole file, needing no state. Its errors name a
// line and a column.
func ReadCSV(r io.Reader, config *lang.Config) (CSV, error) {
	return ReadCSVFiles([]CSVFile{{Content: r}}, config, CSVOptions{})
}

// ReadCSVFiles is [ReadCSV] for any number of files, or for series. Where there
// are several files, its messages name them.
func ReadCSVFiles(files []CSVFile, config *lang.Config, options CSVOptions) (CSV, error) {
	reader := table.Reader{Settings: table.Settings{Dialect: options.Dialect}}
	inputs := make([]input, len(files))
	for i, file := range files {
		inputs[i] = input{name: file.Name, alone: len(files) == 1}
		var err error
		if inputs[i].text, err = reader.Read(file.Content); err != nil {
			return CSV{}, inputs[i].wrap(err)
		}
	}
	if len(options.Series) > 0 {
		return readSeries(inputs, config, options)
	}
	var all CSV
	for i, in := range inputs {
		one, err := readRows(in.text, config, options.Now)
		if errors.Is(err, errNotObservations) {
			return CSV{}, notObservations(inputs[i:])
		}
		if err != nil {
			return CSV{}, in.wrap(err)
		}
		all.Observations = append(all.Observations, one.Observations...)
		all.Rows, all.Rejected = all.Rows+one.Rows, all.Rejected+one.Rejected
		for _, warning := range one.Warnings {
			all.Warnings = append(all.Warnings, in.prefix()+warning)
		}
	}
	return all, nil
}

// input is a file that has been read.
type input struct {
	name  string
	alone bool
	text  *table.Text
}

func (in input) prefix() string {
	if in.alone {
		return ""
	}
	return in.name + ": "
}

func (in input) wrap(err error) error { return fmt.Errorf("%s%w", in.prefix(), err) }

// notObservations tells what to do about the first file, with those after it.
func notObservations(inputs []input) error {
	frame, err := inputs[0].text.Frame()
	if err != nil || !frame.Timed() || len(frame.Series) == 0 || !frame.Headed() && len(frame.Series) > 2 {
		return inputs[0].wrap(fmt.Errorf("line 1: %w; a row must name the columns (%s), split by commas, semicolons or tabs",
			table.ErrNoHeader, strings.Join(columnNames[:], ", ")))
	}
	offered, err := offersOf(inputs)
	if err != nil {
		return err
	}
	return fmt.Errorf("these are series, such as Grafana exports, and vrb must be told what each measures:%s\n%s", offered.list(), seriesAdvice)
}
