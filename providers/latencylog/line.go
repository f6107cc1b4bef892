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
	errApart    = errors.New("its times are over a year apart, so check that both are set, and in the same unit")
)

// parser reads lines. Each stands alone, so unlike a table's reader it takes no
// form that only other lines could settle.
type parser struct {
	unit time.Duration
	now  time.Time
}

// parse reads "latency" or "id,source_time,sink_time".
func (p parser) parse(line []byte) (record.Milliseconds, error) {
	if len(line) > maxLine {
		return 0, errLongLine
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
	latency, err := p.latencyIn(text)
	switch {
	case err != nil && isHeaderOrBlank(text):
		return 0, errNoEvent
	case err != nil:
		return 0, err
	case math.IsNaN(float64(latency)) || math.IsInf(float64(latency), 0):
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
func (p parser) latencyIn(text string) (record.Milliseconds, error) {
	for _, delimiter := range []string{";", "\t", ","} {
		_, times, _ := strings.Cut(text, delimiter)
		if source, sink, timed := strings.Cut(times, delimiter); timed {
			latency, err := p.between(unquoted(source), unquoted(strings.TrimSuffix(sink, delimiter)))
			if err == nil && latency > year {
				err = errApart
			}
			if !errors.Is(err, errForm) {
				return latency, err
			}
		}
	}
	return p.alone(unquoted(text))
}

const year = record.Milliseconds(365 * 24 * time.Hour / time.Millisecond)

func unquoted(cell string) string { return strings.Trim(cell, " \t\"") }

// alone takes a number in the unit, or with one of its own.
func (p parser) alone(text string) (record.Milliseconds, error) {
	if latency, err := strconv.ParseFloat(text, 64); err == nil {
		return p.rounded(latency, time.Nanosecond), nil
	}
	if number, unit, spaced := strings.Cut(text, " "); spaced && !strings.ContainsAny(unit, "0123456789") {
		text = number + unit
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, errForm
	}
	return record.MillisecondsOf(duration), nil
}

// rounded converts from the log's unit, so that 0.07 s is 70 ms and not a hair over.
func (p parser) rounded(latency float64, step time.Duration) record.Milliseconds {
	steps := math.Round(latency * float64(p.unit) / float64(step))
	return record.Milliseconds(steps / float64(time.Millisecond/step))
}

// between takes two numbers in the unit, or two RFC 3339 times.
func (p parser) between(source, sink string) (record.Milliseconds, error) {
	if from, err := strconv.ParseFloat(source, 64); err == nil {
		to, err := strconv.ParseFloat(sink, 64)
		if err != nil {
			return 0, errForm
		}
		// A float holds a Unix time to a quarter of a microsecond.
		return p.rounded(to-from, time.Microsecond), p.checkUnit(to)
	}
	from, fromErr := time.Parse(time.RFC3339, strings.Replace(source, " ", "T", 1))
	to, toErr := time.Parse(time.RFC3339, strings.Replace(sink, " ", "T", 1))
	if fromErr != nil || toErr != nil {
		return 0, errForm
	}
	return record.MillisecondsOf(to.Sub(from)), nil
}

var unixUnits = []struct {
	length time.Duration
	err    error
}{
	{time.Second, wrongUnit("s")},
	{time.Millisecond, wrongUnit("ms")},
	{time.Microsecond, wrongUnit("us")},
	{time.Nanosecond, wrongUnit("ns")},
}

func wrongUnit(name string) error {
	return fmt.Errorf("its times are Unix times in %s, so set unit = %[1]q in the metrics block", name)
}

// checkUnit refuses a time that is within an hour of now in another unit than
// the log's, which would make every latency a thousand times too short or too long.
func (p parser) checkUnit(at float64) error {
	for _, unit := range unixUnits {
		if unit.length != p.unit && math.Abs(at*unit.length.Seconds()-float64(p.now.Unix())) < time.Hour.Seconds() {
			return unit.err
		}
	}
	return nil
}
