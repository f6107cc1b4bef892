package prometheus

import (
	"maps"
	"slices"

	"github.com/prometheus/common/model"
)

// partitioning is the labels that pair the series of what was produced with
// those of what was consumed.
type partitioning []model.LabelName

// partitioningOf takes each label that all the series have, if both counters
// have one of its values. So it takes topic and partition, but neither a
// consumer's group nor the instance of a producer that runs apart from it.
func partitioningOf(produced, consumed []model.LabelSet) (p partitioning) {
	if len(produced) == 0 {
		return nil
	}
	all := slices.Concat(produced, consumed)
	for name := range maps.Keys(produced[0]) {
		values := map[model.LabelValue]bool{}
		for _, labels := range produced {
			values[labels[name]] = true
		}
		lacks := func(labels model.LabelSet) bool { return labels[name] == "" }
		shares := func(labels model.LabelSet) bool { return values[labels[name]] }
		if name != model.MetricNameLabel && !slices.ContainsFunc(all, lacks) && slices.ContainsFunc(consumed, shares) {
			p = append(p, name)
		}
	}
	return p
}

// of names a series' partition, with "" if there is only the one.
func (p partitioning) of(labels model.LabelSet) string {
	if len(p) == 0 {
		return ""
	}
	kept := make(model.LabelSet, len(p))
	for _, name := range p {
		kept[name] = labels[name]
	}
	return kept.String()
}
