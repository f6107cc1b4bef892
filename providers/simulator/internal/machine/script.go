package machine

import "time"

// Script is the times, in order, at which each source of a topology offers a
// batch. Under a script that is not nil, every batch costs exactly its mean.
type Script []time.Duration

// next is when a source that has offered so many batches offers another.
func (s Script) next(offered int) time.Duration {
	if offered < len(s) {
		return s[offered]
	}
	return never
}
