package prometheus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/state/record"
)

const (
	processStart = "process_start_time_seconds"
	// startJitter is how far a start time may wander, in seconds, since it is
	// worked out from a boot time that moves with the clock.
	startJitter = 2
)

// page is what one scrape of one endpoint holds.
type page struct {
	at      time.Time
	samples map[string][]sample // of the wanted names
	names   map[string]bool     // of every sample
}

// sample is one line of a page.
type sample struct {
	labels model.LabelSet
	value  float64
}

// parsePage hands Prometheus's parser only the wanted samples, with no types,
// timestamps or exemplars. That makes both formats one, is quick on large
// pages, and survives the flaws that real exporters have in other lines, such
// as a family declared twice. What a series is shows in its names and labels.
func parsePage(body io.Reader, wanted map[string]bool, openMetrics bool) (*page, error) {
	p := &page{samples: map[string][]sample{}, names: map[string]bool{}}
	kept, err := p.sift(body, wanted, openMetrics)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(kept))
	if err != nil {
		return nil, err
	}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			p.samples[name] = append(p.samples[name], sampleOf(metric))
		}
	}
	return p, nil
}

func sampleOf(metric *dto.Metric) sample {
	labels := make(model.LabelSet, len(metric.GetLabel()))
	for _, label := range metric.GetLabel() {
		labels[model.LabelName(label.GetName())] = model.LabelValue(label.GetValue())
	}
	return sample{labels, metric.GetUntyped().GetValue()}
}

// sift notes every name and returns the wanted lines. The others are left
// blank, so that the parser's line numbers are the page's.
func (p *page) sift(body io.Reader, wanted map[string]bool, openMetrics bool) (kept []byte, err error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLineBytes)
	ended := false
	var samples, labels int
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		name := sampleName(line)
		switch {
		case len(name) > 0:
			if !p.names[string(name)] {
				p.names[string(name)] = true
			}
			var own int
			if wanted[string(name)] {
				line, own = throughValue(line)
				kept, samples, labels = append(kept, line...), samples+1, labels+own
			}
			if err := checkCounts(len(p.names), samples, labels, own); err != nil {
				return nil, err
			}
		case string(line) == "# EOF":
			ended = true
		case len(p.names) == 0 && len(line) > 0 && line[0] != '#':
			return nil, errors.New("the page is not Prometheus text or OpenMetrics; check the URL's path")
		}
		kept = append(kept, '\n')
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("the page has a line longer than %d MiB", maxLineBytes>>20)
	}
	if lines.Err() == nil && openMetrics && !ended {
		return nil, errors.New(`the page is cut short: OpenMetrics ends with "# EOF"`)
	}
	return kept, lines.Err()
}

func checkCounts(names, samples, labels, labelsOfSample int) error {
	switch {
	case names > maxNames:
		return tooMany("the page", maxNames, "metric names")
	case samples > maxSamples:
		return tooMany("the page", maxSamples, "samples with the selected names")
	case labels > maxLabels:
		return tooMany("the page", maxLabels, "labels on samples with the selected names")
	case labelsOfSample > maxLabelsOfSample:
		return tooMany("a sample", maxLabelsOfSample, "labels")
	default:
		return nil
	}
}

// sampleName is empty for a line that holds no sample.
func sampleName(line []byte) []byte {
	for i, c := range line {
		if c == '{' || c == ' ' || c == '\t' {
			return line[:i]
		}
		if c != '_' && c != ':' && c != '.' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
			break
		}
	}
	return nil
}

// throughValue cuts a sample's line after its value, and counts its labels.
func throughValue(line []byte) (cut []byte, labels int) {
	rest := bytes.TrimLeft(line[len(sampleName(line)):], " \t")
	if bytes.HasPrefix(rest, []byte("{")) {
		rest, labels = afterLabels(rest)
		rest = bytes.TrimLeft(rest, " \t")
	}
	if end := bytes.IndexAny(rest, " \t"); end >= 0 {
		return line[:len(line)-len(rest)+end], labels
	}
	return line, labels
}

func afterLabels(text []byte) (rest []byte, labels int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '=' && !quoted:
			labels++
		case c == '}' && !quoted:
			return text[i+1:], labels
		}
	}
	return nil, labels
}

// moment is all that the next scrape needs to know of a page.
type moment struct {
	at      time.Time
	started record.Maybe[float64] // the process, where it says so
}

func (p *page) moment() *moment {
	m := &moment{at: p.at}
	if starts := p.samples[processStart]; len(starts) == 1 {
		m.started = record.Some(starts[0].value)
	}
	return m
}

// restartedSince catches the restart after which a counter has already passed
// its old value.
func (m *moment) restartedSince(earlier *moment) bool {
	return m.started.Known && earlier.started.Known && math.Abs(m.started.Value-earlier.started.Value) > startJitter
}
