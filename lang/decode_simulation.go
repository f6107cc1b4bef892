package lang

import (
	"cmp"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

func (d *decoder) decodeTopologySimulation(b *schema.Block) TopologySimulation {
	s := DefaultTopologySimulation()
	if b == nil {
		return s
	}
	b.Decode(
		schema.Attr("batch", &s.Batch, asInt.Where(positive[int], "it must be at least 1")),
		schema.Attr("delay", &s.Delay, asDuration).Suspect(minutesFrom(0)),
		schema.Attr("drift", &s.Drift, asShare),
		schema.Nested("load", "shape"),
	)
	if load := b.One("load"); load != nil {
		s.Load = d.decodeLoad(load)
	}
	return s
}

func (d *decoder) decodeLoad(b *schema.Block) Load {
	shape, _ := schema.Kind(b, SteadyLoad, DailyLoad, StepLoad, TraceLoad)
	l := Load{Shape: shape}
	period := schema.Attr("period", &l.Period, asPositiveDuration)
	switch shape {
	case SteadyLoad:
		b.Decode()
	case DailyLoad:
		l.Period, l.Low = 24*time.Hour, 0.3
		b.Decode(period, schema.Attr("low", &l.Low, asFactor.Where(func(n float64) bool { return n <= 1 }, "it is a part of the peak, from 0 to 1")))
	case StepLoad:
		const example = "[1, 1.5, 0.5]"
		l.Period = time.Hour
		b.Decode(period, schema.Attr("factors", &l.Factors, schema.List(asFactor, example)).Required(example))
	case TraceLoad:
		l.Period = time.Minute
		b.Decode(period,
			schema.Attr("file", &l.File, d.asPath).Required(`"load.csv"`),
			schema.Attr("peak_percentile", &l.Peak, asPercentile.Where(positive[Percentile], "it must be a number, such as 99")),
			schema.Attr("clip", &l.Clip, asPositiveNumber),
			schema.Attr("interpolate", &l.Interpolate, schema.Bool),
			schema.Attr("series", &l.Series, schema.String[string]),
			schema.Attr("time_column", &l.Dialect.TimeColumn, schema.String[string]),
			schema.Attr("timezone", &l.Dialect.Zone, asZone),
			schema.Attr("repeated_hour", &l.Dialect.RepeatedHour, schema.OneOf(FirstPass, SecondPass)),
			schema.Attr("date_order", &l.Dialect.DateOrder, schema.OneOf(DayFirst, MonthFirst, YearFirst)),
			schema.Attr("decimal", &l.Dialect.Decimal, schema.OneOf(DecimalPoint, DecimalComma)),
		)
	}
	return l
}

func asZone(value cty.Value) (Zone, error) {
	zone, err := schema.String[Zone](value)
	if err == nil {
		_, err = zone.Location()
	}
	return zone, err
}

func decodeWorkerSimulation(b *schema.Block) WorkerSimulation {
	s := DefaultWorkerSimulation()
	if b == nil {
		return s
	}
	b.Decode(
		schema.Attr("start_cpu", &s.StartCPU, asCPU.Where(func(m Millicores) bool { return m == 0 || m >= leastLimit }, `it must be at least "10m", or 0 for no limit`)),
		schema.Attr("overhead", &s.Overhead, asCPU),
		schema.Attr("pause", &s.Pause, asDuration).Suspect(minutesFrom(0)),
		schema.Attr("pause_every", &s.PauseEvery, asDuration.Where(func(d time.Duration) bool { return d >= time.Millisecond }, `it must be at least "1ms"; for no pauses, set pause = 0`)),
		schema.Attr("warm_up", &s.WarmUp, asDuration),
		schema.Attr("warm_up_cost", &s.WarmUpCost, asNumber.Where(func(n float64) bool { return n >= 1 }, "it says how many times as slow, so it must be at least 1")),
		schema.Attr("cost_shift", &s.CostShift, asPositiveNumber),
		schema.Attr("cost_shift_at", &s.CostShiftAt, asDuration),
	)
	b.Needs("cost_shift", "cost_shift_at")
	b.Needs("cost_shift_at", "cost_shift")
	return s
}

func decodeNodeSimulation(b *schema.Block) *NodeSimulation {
	if b == nil {
		return nil
	}
	s := &NodeSimulation{}
	b.Decode(schema.Nested("outage"))
	for _, block := range b.All("outage") {
		var outage Outage
		block.Decode(
			schema.Attr("at", &outage.At, asDuration).Required(`"1h"`),
			schema.Attr("length", &outage.Length, asPositiveDuration),
		)
		s.Outages = append(s.Outages, outage)
	}
	slices.SortFunc(s.Outages, func(a, b Outage) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Length, b.Length)) })
	return s
}
