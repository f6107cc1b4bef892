package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// csvRow is one checked row. Its sample has no worker where the row is of the
// topology alone.
type csvRow struct {
	line   int
	shared sharedCells
	sample record.WorkerSample
}

// sharedCells belong to the topology, and repeat on each row of an interval.
type sharedCells struct {
	window        record.Maybe[time.Duration]
	rate          record.Maybe[lang.Rate]
	latency       record.Maybe[record.Milliseconds]
	percentile    record.Maybe[lang.Percentile]
	atLeast       record.Maybe[bool]
	latencyWindow record.Maybe[time.Duration]
	backlog       record.Maybe[float64]
	failures      record.Maybe[lang.Rate]
}

type intervalKey struct {
	topology string
	end      time.Time
}

func (k intervalKey) compare(other intervalKey) int {
	return cmp.Or(cmp.Compare(k.topology, other.topology), k.end.Compare(other.end))
}

// interval is the rows of one topology at one time.
type interval []*csvRow

// latest sorts the rows by worker, and keeps only the last of each. It returns
// the lines that took another's place.
func (in interval) latest() (kept interval, replacing []int) {
	slices.SortFunc(in, func(a, b *csvRow) int {
		return cmp.Or(cmp.Compare(a.sample.Worker, b.sample.Worker), cmp.Compare(a.line, b.line))
	})
	kept = in[:0]
	for _, row := range in {
		if last := len(kept) - 1; last >= 0 && kept[last].sample.Worker == row.sample.Worker {
			kept[last], replacing = row, append(replacing, row.line)
		} else {
			kept = append(kept, row)
		}
	}
	return kept, replacing
}

func (in interval) observation(key intervalKey, usualWindow time.Duration) (record.Observation, error) {
	var err error
	o := record.Observation{Topology: key.topology, End: key.end}
	o.Window = agreed(in, &err, colWindow, func(s *sharedCells) record.Maybe[time.Duration] { return s.window }).Or(usualWindow)
	o.Rate = agreed(in, &err, colRate, func(s *sharedCells) record.Maybe[lang.Rate] { return s.rate })
	o.Latency = agreed(in, &err, colLatency, func(s *sharedCells) record.Maybe[record.Milliseconds] { return s.latency })
	o.Percentile = agreed(in, &err, colPercentile, func(s *sharedCells) record.Maybe[lang.Percentile] { return s.percentile })
	o.AtLeast = agreed(in, &err, colAtLeast, func(s *sharedCells) record.Maybe[bool] { return s.atLeast }).Value
	o.LatencyWindow = agreed(in, &err, colLatencyWindow, func(s *sharedCells) record.Maybe[time.Duration] { return s.latencyWindow }).Value
	o.Backlog = agreed(in, &err, colBacklog, func(s *sharedCells) record.Maybe[float64] { return s.backlog })
	o.Failures = agreed(in, &err, colFailures, func(s *sharedCells) record.Maybe[lang.Rate] { return s.failures })
	if len(in) > 1 {
		o.Workers = make([]record.WorkerSample, 0, len(in))
	}
	for _, row := range in {
		if row.sample.Worker != "" {
			o.Workers = append(o.Workers, row.sample)
		}
	}
	return o, err
}

// agreed is the value that the rows give a shared cell. Some may leave it
// empty, but if two differ it sets the error.
func agreed[T comparable](in interval, err *error, col column, cell func(*sharedCells) record.Maybe[T]) (value record.Maybe[T]) {
	var from int
	for i := range in {
		switch other := cell(&in[i].shared); {
		case !other.Known:
		case !value.Known:
			value, from = other, in[i].line
		case other != value && *err == nil:
			*err = cellError(in[i].line, col, fmt.Errorf("%v differs from %v on line %d; the value belongs to the topology, so it must be the same on each row of one time",
				other.Value, value.Value, from))
		}
	}
	return value
}
