package prometheus

import (
	"errors"
	"fmt"

	"github.com/vrebalance/vrb/state/record"
)

const whyNoLag = "negative or not a number, as lag is where an offset is missing"

var (
	errPartialBacklog = errors.New("some of its series are " + whyNoLag + ", so only the others count")
	errUnknownBacklog = errors.New("its series are " + whyNoLag + ", and no other has events waiting")
)

// backlogOf takes the sum of the series that hold an amount. Beside one that does
// not, a sum of 0 would pass for a drained queue.
func backlogOf(sum float64, partial bool) (record.Maybe[float64], error) {
	switch {
	case !partial:
		return record.Some(sum), nil
	case sum > 0:
		return record.Some(sum), errPartialBacklog
	default:
		return record.Maybe[float64]{}, errUnknownBacklog
	}
}

// backlog is the present value, summed over all series.
func (r reading) backlog() (record.Maybe[float64], error) {
	if r.err != nil {
		return record.Maybe[float64]{}, r.signal.problem(r.err)
	}
	var sum float64
	var partial bool
	for _, s := range r.series {
		if isAmount(s.value.Value) {
			sum += s.value.Value
		} else {
			partial = true
		}
	}
	backlog, err := backlogOf(sum, partial)
	if err != nil {
		err = r.signal.problem(err)
	}
	return backlog, err
}

func (q *inquiry) backlogs() values {
	f, all := figureOf(backlogRole, q.metrics.Backlog), q.reach.last(q.metrics.Backlog.String())
	amounts := fmt.Sprintf("(%s >= 0 < +Inf)", all)
	sums := q.ask(f, "sum"+amounts).total()
	others := q.ask(f, fmt.Sprintf("count(%s unless %s)", all, amounts)).total()
	if !q.answered(f) {
		return nil
	}
	backlogs := make(values, q.stretch.Count)
	for i := range backlogs {
		if !others.at(i).Known {
			backlogs[i] = q.amount(f, sums.at(i))
			continue
		}
		var err error
		if backlogs[i], err = backlogOf(sums.at(i).Value, true); backlogs[i].Known {
			q.warn(f, err)
		} else {
			q.doubt(f, err)
		}
	}
	return backlogs
}
