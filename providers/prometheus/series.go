package prometheus

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
	"github.com/vrebalance/vrb/state/record"
)

const (
	bucketSuffix = "_bucket"
	countSuffix  = "_count"
	sumSuffix    = "_sum"
)

// series is a counter, a gauge, a histogram or a summary, with one set of labels.
type series struct {
	name      string         // with its labels
	labels    model.LabelSet // of a counter or a gauge
	value     record.Maybe[float64]
	quantiles map[float64]float64
	totals
}

// totals are the parts of a series that only count up.
type totals struct {
	// counts has one bucket, at +Inf, for a counter or a summary. It is empty
	// for a series that counts nothing.
	counts histogram.Buckets
	sum    record.Maybe[float64]
}

func countOf(events float64) histogram.Buckets {
	return histogram.Buckets{{UpperBound: math.Inf(1), Count: events}}
}

func (s sample) matches(selector lang.Selector) bool {
	return selector.Matches(func(name string) string { return string(s.labels[model.LabelName(name)]) })
}

func seriesName(name string, labels model.LabelSet) string {
	if len(labels) == 0 {
		return name
	}
	return name + labels.String()
}

// identifying drops the labels that tell the parts of one series apart.
func identifying(labels model.LabelSet) model.LabelSet {
	labels = maps.Clone(labels)
	delete(labels, model.BucketLabel)
	delete(labels, model.QuantileLabel)
	return labels
}

// levels picks gauges. Of a series listed twice the first counts, as in Prometheus.
func (p *page) levels(selector lang.Selector) []series {
	var found []series
	seen := map[string]bool{}
	for _, sample := range p.samples[selector.Name] {
		name := seriesName(selector.Name, sample.labels)
		if seen[name] || !sample.matches(selector) {
			continue
		}
		seen[name] = true
		found = append(found, series{name: name, labels: sample.labels, value: record.Some(sample.value)})
	}
	return found
}

// counters picks counters, whatever type their exporter gives them.
func (p *page) counters(selector lang.Selector) ([]series, error) {
	found := p.levels(selector)
	for i, s := range found {
		if err := checkAmount(s.name, s.value.Value); err != nil {
			return nil, err
		}
		found[i].counts = countOf(s.value.Value)
	}
	return found, nil
}

func isAmount(value float64) bool { return value >= 0 && !math.IsInf(value, 0) }

func checkAmount(name string, value float64) error {
	if isAmount(value) {
		return nil
	}
	return fmt.Errorf("rejected %s, which reads %v", name, value)
}

// familyOf lets a histogram be selected by the name of its buckets too.
func familyOf(selector lang.Selector) string { return strings.TrimSuffix(selector.Name, bucketSuffix) }

var familySuffixes = []string{"", bucketSuffix, countSuffix, sumSuffix}

// parts are the samples of one histogram, summary or gauge.
type parts struct {
	selected bool
	bySuffix map[string][]sample
}

// distributions picks histograms, summaries and gauges. A series is picked
// whole, even by a selector that names one of its quantiles.
func (p *page) distributions(selector lang.Selector) ([]series, error) {
	family := familyOf(selector)
	groups := map[string]*parts{}
	for _, suffix := range familySuffixes {
		for _, s := range p.samples[family+suffix] {
			name := seriesName(family, identifying(s.labels))
			if groups[name] == nil {
				groups[name] = &parts{bySuffix: map[string][]sample{}}
			}
			groups[name].selected = groups[name].selected || s.matches(selector)
			groups[name].bySuffix[suffix] = append(groups[name].bySuffix[suffix], s)
		}
	}
	var found []series
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if !groups[name].selected {
			continue
		}
		assembled, err := groups[name].assemble(name)
		if err != nil {
			return nil, err
		}
		found = append(found, assembled)
	}
	return found, nil
}

func (p *parts) assemble(name string) (s series, err error) {
	if len(p.bySuffix[bucketSuffix]) > maxBuckets {
		return s, tooMany(name, maxBuckets, "buckets")
	}
	s.name, s.sum = name, p.first(sumSuffix)
	if plain := p.bySuffix[""]; len(plain) > 0 && plain[0].labels[model.QuantileLabel] == "" {
		s.value = p.first("")
	} else if s.quantiles, err = byNumber(name, plain, model.QuantileLabel); err != nil {
		return s, err
	}
	counts, err := byNumber(name, p.bySuffix[bucketSuffix], model.BucketLabel)
	if err != nil {
		return s, err
	}
	if _, complete := counts[math.Inf(1)]; !complete {
		if total := p.first(countSuffix); total.Known {
			counts[math.Inf(1)] = total.Value
		} else if len(counts) > 0 {
			return s, fmt.Errorf("%s has neither a +Inf bucket nor a count", name)
		}
	}
	for _, bound := range slices.Sorted(maps.Keys(counts)) {
		if err := checkAmount(name, counts[bound]); err != nil {
			return s, err
		}
		s.counts = append(s.counts, histogram.Bucket{UpperBound: bound, Count: counts[bound]})
	}
	return s, nil
}

func (p *parts) first(suffix string) record.Maybe[float64] {
	if samples := p.bySuffix[suffix]; len(samples) > 0 {
		return record.Some(samples[0].value)
	}
	return record.Maybe[float64]{}
}

// byNumber keys values by a numeric label, so that "1" and "1.0" are one.
func byNumber(name string, samples []sample, label model.LabelName) (map[float64]float64, error) {
	values := make(map[float64]float64, len(samples))
	for _, s := range slices.Backward(samples) {
		number, err := strconv.ParseFloat(string(s.labels[label]), 64)
		if err != nil || math.IsNaN(number) {
			return nil, fmt.Errorf("%s has %s=%q, which is not a number", name, label, s.labels[label])
		}
		values[number] = s.value
	}
	return values, nil
}
