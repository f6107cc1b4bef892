package lang

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

var (
	asInterval = asDuration.Where(func(d time.Duration) bool { return d >= time.Second }, `it must be at least "1s"`)
	// Less would drop the daily peak, and "6m" is typed for six months.
	asRetention = asDuration.Where(func(d time.Duration) bool { return d >= 24*time.Hour }, `it must be at least "1d"; m is minutes, so six months is "180d"`)
	asHorizon   = asDuration.Where(func(d time.Duration) bool { return d > 0 }, `it must be above 0, such as "7d"; watch and plan -horizon=0 size for the next interval`)
	// A bare 10 would be ten cores.
	asStep   = asCPU.Where(func(m Millicores) bool { return m >= 1 && m <= 1000 }, `it must be from "1m" to "1000m", and a bare number is in cores`)
	asLevels = schema.List(schema.Parsed(parseRate), `["20000/min", "50000/min"]`).Where(slices.IsSorted, "the rates must rise")
)

func decodeQuotas(b *schema.Block) Quotas {
	q := DefaultQuotas()
	if b == nil {
		return q
	}
	b.Decode(
		schema.Attr("algorithm", &q.Algorithm, schema.OneOf(BayesianOptimisation, VRebalance)),
		schema.Attr("levels", &q.Levels, asLevels),
		schema.Attr("interval", &q.Interval, asInterval),
		schema.Attr("step", &q.Step, asStep),
		schema.Attr("horizon", &q.Horizon, asHorizon),
		schema.Attr("cut_delay", &q.CutDelay, asDuration),
		schema.Attr("min_saving", &q.MinSaving, asShare),
		schema.Attr("guard", &q.Guard, schema.Bool),
		schema.Attr("on_stop", &q.OnStop, schema.OneOf(RaiseToPeak, HoldLimits)),
		schema.Attr("retention", &q.Retention, asRetention),
	)
	if b.Sure("interval", "retention") && q.Retention < q.Interval {
		b.Reject("retention", "Retention is shorter than the interval",
			"Each observation would be dropped before the next is made. Set retention to %s or more.", q.Interval)
	}
	if b.Sure("horizon", "retention") && q.Horizon != DefaultQuotas().Horizon && q.Retention < q.Horizon {
		b.Reject("horizon", "The horizon is longer than the retention",
			"The record would never cover it, so no plan would cut. Set retention to at least the horizon.")
	}
	return q
}
