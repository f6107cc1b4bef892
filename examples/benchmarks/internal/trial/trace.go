package trial

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/state/record"
)

// cell is one value of a trace, under its column's name.
type cell struct{ column, value string }

// writeTrace writes a header, then each interval beside the plan that was made
// for it and what the oracle needed.
func writeTrace(path string, intervals []plant.Interval, needs []float64) error {
	rows := make([][]string, 1+len(intervals))
	for i, interval := range intervals {
		for _, c := range cells(i+1, interval, needs[i]) {
			if i == 0 {
				rows[0] = append(rows[0], c.column)
			}
			rows[i+1] = append(rows[i+1], c.value)
		}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("write traces: %w", err)
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

func cells(number int, interval plant.Interval, need float64) []cell {
	outlook := interval.Outlook
	cells := []cell{
		{"interval", strconv.Itoa(number)},
		{"missed", strconv.FormatBool(interval.Missed)},
		{"rate_per_s", ifKnown(interval.Rate, 0)},
		{"latency_ms", ifKnown(interval.Latency, 1)},
		{"predicted_ms", ifKnown(outlook.Predicted, 1)},
		{"predicted_low_ms", ifKnown(outlook.PredictedLow, 1)},
		{"predicted_high_ms", ifKnown(outlook.PredictedHigh, 1)},
		{"miss_probability", ifKnown(outlook.MissProbability, 4)},
		{"backlog", ifKnown(interval.Backlog, 0)},
		{"total_m", decimal(interval.CPU(), 0)},
		{"oracle_m", decimal(need, 0)},
	}
	for _, w := range interval.Workers {
		cells = append(cells,
			cell{w.Name + "_limit_m", decimal(w.Limit, 0)},
			cell{w.Name + "_charged_m", decimal(w.Charged, 0)},
			cell{w.Name + "_usage_m", decimal(w.Usage, 0)},
			cell{w.Name + "_throttled", decimal(w.Throttled, 3)},
			cell{w.Name + "_reason", string(w.Reason.Code)})
	}
	return cells
}

func ifKnown[T ~float64](value record.Maybe[T], places int) string {
	if !value.Known {
		return ""
	}
	return decimal(float64(value.Value), places)
}

func decimal(value float64, places int) string { return strconv.FormatFloat(value, 'f', places, 64) }
