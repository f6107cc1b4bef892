package plan

import (
	"fmt"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// This file keeps limits to those that the kernel takes and enforces.

// narrow brings the worker's bounds within what its instances allow, as far as
// the two overlap. Where they do not, [worker.checkAllowed] fails.
func (w *worker) narrow(allowed record.Allowed, step lang.Millicores) {
	w.allowed = allowed
	w.bounds.Min = min(max(w.bounds.Min, allowed.Least.RoundUp(step)), w.bounds.Max)
	if allowed.Most > 0 {
		w.bounds.Max = max(min(w.bounds.Max, allowed.Most.RoundDown(step)), w.bounds.Min)
	}
}

// checkAllowed fails if the configuration asks for a new limit that cannot be had.
func (w *worker) checkAllowed() error {
	switch limit := lang.Millicores(w.limit); {
	case w.limit == w.before || w.limit == record.NoLimit:
		return nil
	case limit < w.allowed.Least:
		return fmt.Errorf("%s cannot have %s: with its CFS period the kernel allows no less than %s. Raise its cpu or max_cpu, or lengthen the period",
			w.ID, limit, w.allowed.Least)
	case w.allowed.Most > 0 && limit > w.allowed.Most:
		return fmt.Errorf("%s cannot have %s: it is inside %s, which has only %s. Raise that, or lower the worker's cpu or min_cpu",
			w.ID, limit, w.allowed.CappedBy, w.allowed.Most)
	default:
		return nil
	}
}

// capWarnings tell of a worker that has reached the limit of a cgroup around it.
func (w *worker) capWarnings(step lang.Millicores) []string {
	if w.allowed.Most == 0 || lang.Millicores(w.limit) < w.allowed.Most.RoundDown(step) || w.limit == record.NoLimit {
		return nil
	}
	return []string{fmt.Sprintf("%s can use no more than %s, the limit of %s, which it is inside", w.ID, w.allowed.Most, w.allowed.CappedBy)}
}
