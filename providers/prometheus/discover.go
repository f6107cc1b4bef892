package prometheus

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/histogram"
)

// Kind is what a family of series can say.
type Kind string

// A Plain family is a counter or a gauge, which only its name tells apart.
const (
	Histogram   = Kind(histogramShape)
	Summary     = Kind(summaryShape)
	SumAndCount = Kind(totalsShape)
	Plain       = Kind(gaugeShape)
)

// Family is all the series of one name.
type Family struct {
	Name        string
	Kind        Kind
	Percentiles []lang.Percentile // of a summary, rising
	Count       float64           // of the events seen so far; for a plain family, of its series
	Sum         float64           // of their values; 0 if unknown

	buckets histogram.Buckets // that all its series have
}

// Discover lists by name the families that some endpoints offer and that are
// of interest. It leaves out those that a [Scraper] could not read.
func Discover(ctx context.Context, urls []string, interesting func(family string) bool) ([]Family, error) {
	endpoints, err := newEndpoints(lang.Metrics{Scrape: urls})
	if err != nil {
		return nil, err
	}
	families := map[string]Family{}
	for _, endpoint := range endpoints {
		defer endpoint.client.CloseIdleConnections()
		if err := endpoint.discover(ctx, interesting, families); err != nil {
			return nil, err
		}
	}
	var sorted []Family
	for _, name := range slices.Sorted(maps.Keys(families)) {
		sorted = append(sorted, families[name])
	}
	return sorted, nil
}

// discover reads the page twice: for its names, and then for the samples that
// are of interest, so that a flaw in any other line does no harm.
func (e *endpoint) discover(ctx context.Context, interesting func(string) bool, families map[string]Family) error {
	index, err := e.fetch(ctx, nil, time.Now)
	if err != nil {
		return err
	}
	selectors, wanted := map[string]lang.Selector{}, map[string]bool{}
	for name := range index.names {
		family := wholeName(name, index.names)
		if selector, err := lang.ParseSelector(family); err == nil && interesting(family) {
			selectors[family], wanted[name] = selector, true
		}
	}
	page, err := e.fetch(ctx, wanted, time.Now)
	if err != nil {
		return err
	}
	for name, selector := range selectors {
		found, _ := page.distributions(selector) // none, where they are unreadable
		for _, s := range found {
			families[name] = families[name].with(name, s)
		}
	}
	return nil
}

func (f Family) with(name string, s series) Family {
	if f.Name == "" {
		f = Family{Name: name, Kind: Kind(s.shape()), buckets: s.counts}
		for _, q := range slices.Sorted(maps.Keys(s.quantiles)) {
			if q >= 0.01 && q < 1 {
				f.Percentiles = append(f.Percentiles, lang.Percentile(q*100))
			}
		}
	} else {
		f.buckets = histogram.Sum(f.buckets, s.counts)
	}
	count, sum := 0.0, s.sum.Value
	if s.value.Known {
		count, sum = 1, s.value.Value
	} else if len(s.counts) > 0 {
		count = s.counts.Count()
	}
	if f.Count += count; checkAmount(name, sum) == nil {
		f.Sum += sum
	}
	return f
}
