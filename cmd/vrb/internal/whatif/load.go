package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// load is nil where each topology keeps its own. A shape fits into the run, so
// that a short one still meets both its peak and its trough.
func (o Options) load() (*lang.Load, error) {
	const day = 24 * time.Hour
	switch shape := lang.LoadShape(o.Load); shape {
	case "":
		return nil, nil
	case lang.SteadyLoad:
		return &lang.Load{Shape: shape}, nil
	case lang.DailyLoad:
		return &lang.Load{Shape: shape, Period: cmp.Or(o.Period, min(o.For, day)), Low: 0.3}, nil
	case lang.StepLoad:
		return &lang.Load{Shape: shape, Period: cmp.Or(o.Period, min(o.For/4, time.Hour)), Factors: []float64{0.5, 1, 1.0 / 3, 1}}, nil
	default:
		if _, err := os.Stat(o.Load); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the load %q is neither a file nor a shape: the shapes are steady, daily and steps", o.Load)
		}
		file, err := filepath.Abs(o.Load)
		return &lang.Load{Shape: lang.TraceLoad, Period: cmp.Or(o.Period, time.Minute), File: file, Series: o.Series, Dialect: o.Dialect}, err
	}
}

// LoadsTrace reports whether Load names a file.
func (o Options) LoadsTrace() bool {
	return !slices.Contains([]lang.LoadShape{"", lang.SteadyLoad, lang.DailyLoad, lang.StepLoad}, lang.LoadShape(o.Load))
}

func totalRate(graph lang.Graph) (total lang.Rate) {
	for _, source := range graph.Sources {
		total += source.Rate
	}
	return total
}

func scale(graph *lang.Graph, factor float64) {
	for i := range graph.Sources {
		graph.Sources[i].Rate *= lang.Rate(factor)
	}
}
