package latencylog

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/vrebalance/vrb/state/record"
)

// maxLine is the most bytes that a line may have.
const maxLine = 4096

var (
	errNoEvent  = errors.New("a blank line or a header")
	errLongLine = fmt.Errorf("it has more than %d bytes", maxLine)
	errForm     = errors.New("a line must be a latency, or id,source_time,sink_time")
	errNegative = errors.New("its latency is below 0, so check that the clocks of source and sink agree")
)

// parseLine reads "latency" or "id,source_time,sink_time". Each line stands
// alone, so unlike a table's it takes no form that only other lines could settle.
func parseLine(line []byte, unit time.Duration) (record.Milliseconds, error) {
	if len(line) > maxLine {
		return 0, errLongLine
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
	latency, ok := latencyIn(text, unit)
	switch {
	case !ok && isHeaderOrBlank(text):
		return 0, errNoEvent
	case !ok || math.IsNaN(float64(latency)) || math.IsInf(float64(latency), 0):
		return 0, errForm
	case latency < 0:
		return 0, errNegative
	}
	return latency, nil
}

func isHeaderOrBlank(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"_`, r) })
	header := strings.Join(words, "")
	return header == "" || header == "latency" || header == "idsourcetimesinktime"
}

// latencyIn tries each delimiter, since an ID may hold the others.
func latencyIn(text string, unit time.Duration) (latency record.Milliseconds, ok bool) {
	for _, delimiter := range []string{";", "\t", ","} {
		_, times, _ := strings.Cut(text, delimiter)
		if source, sink, timed := strings.Cut(times, delimiter); timed {
			if latency, ok := between(unquoted(source), unquoted(strings.TrimSuffix(sink, delimiter)), unit); ok {
				return latency, true
			}
		}
	}
	text = unquoted(text)
	if latency, err := strconv.ParseFloat(text, 64); err == nil {
		return record.Milliseconds(latency) * record.MillisecondsOf(unit), true
	}
	if number, suffix, spaced := strings.Cut(text, " "); spaced && !strings.ContainsAny(suffix, "0123456789") {
		text = number + suffix
	}
	duration, err := time.ParseDuration(text)
	return record.MillisecondsOf(duration), err == nil
}

func unquoted(cell string) string { return strings.Trim(cell, " \t\"") }

// between takes two numbers in the unit, or two RFC 3339 times.
func between(source, sink string, unit time.Duration) (latency record.Milliseconds, ok bool) {
	if from, err := strconv.ParseFloat(source, 64); err == nil {
		to, err := strconv.ParseFloat(sink, 64)
		return record.Milliseconds(to-from) * record.MillisecondsOf(unit), err == nil
	}
	from, fromErr := time.Parse(time.RFC3339, strings.Replace(source, " ", "T", 1))
	to, toErr := time.Parse(time.RFC3339, strings.Replace(sink, " ", "T", 1))
	return record.MillisecondsOf(to.Sub(from)), fromErr == nil && toErr == nil
}
