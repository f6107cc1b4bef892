package history

import (
	"math"

	"github.com/vrebalance/vrb/state/record"
)

// Stalls reports whether a lender let a worker wait for long enough to show in a percentile.
func Stalls(s record.WorkerSample) bool { return s.Lending.Value.Stalled >= calm }

// IsCapped reports whether a lender could not give a worker what it needed. It
// ends any other stall too soon for most periods to have one.
func IsCapped(s record.WorkerSample) bool {
	const most = 0.5
	return s.Lending.Known && s.Throttled.Value > most
}

// Unlend restates a lent worker's sample as evidence about fixed limits. A limit
// that followed the use within milliseconds says nothing of one that stands at
// its mean, unless it could follow no further.
func Unlend(s *record.WorkerSample) {
	switch {
	case !s.Lending.Known:
	case s.Throttled.Value > saturation && s.Limit.Known:
		s.Limit.Value += record.Limit(math.Round(float64(s.Lending.Value.Lent)))
		s.Limit.Value = max(s.Limit.Value, record.Limit(s.Usage.Value))
	case Stalls(*s):
		s.Limit = record.Maybe[record.Limit]{}
	default:
		s.Limit, s.Throttled.Value = record.Some(record.NoLimit), 0
	}
}
