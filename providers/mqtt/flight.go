package mqtt

import "time"

const (
	// mostInFlight bounds the memory, to about a megabyte.
	mostInFlight = 1 << 14
	remembered   = 1 << 12
)

// digest is the hash of a message's ID.
type digest uint64

// thinning is how many times the messages that are followed have been halved.
type thinning uint8

func (t thinning) keeps(id digest) bool { return id&(1<<t-1) == 0 }

// weight is how many messages each stands for.
func (t thinning) weight() float64 { return float64(uint64(1) << t) }

// flights are the messages that have gone in and not come out. Where they are too
// many, a share of them is followed, chosen by ID and so whatever their latency.
type flights struct {
	pending  map[digest]flight
	thinning thinning
	// overtaken is when the latest of the messages that have come out went in.
	overtaken time.Duration
	lately    [remembered]digest
}

type flight struct {
	since    time.Duration
	thinning thinning
	overdue  bool // it has been counted as late
}

// enter reports false for an ID that has been seen before.
func (f *flights) enter(id digest, now time.Duration) (unique bool) {
	slot := &f.lately[(id>>32)%remembered]
	if _, pending := f.pending[id]; pending || *slot == id {
		return false
	}
	*slot = id
	for len(f.pending) >= mostInFlight {
		f.thin()
	}
	if f.thinning.keeps(id) {
		f.pending[id] = flight{since: now, thinning: f.thinning}
	}
	return true
}

func (f *flights) thin() {
	f.thinning++
	for id, one := range f.pending {
		if one.thinning = max(one.thinning, f.thinning); one.thinning.keeps(id) {
			f.pending[id] = one
		} else {
			delete(f.pending, id)
		}
	}
}

func (f *flights) leave(id digest) (flight, bool) {
	one, found := f.pending[id]
	if found {
		delete(f.pending, id)
		f.overtaken = max(f.overtaken, one.since)
	}
	return one, found
}

// review ends an interval. A message that has been in flight for longer than the
// SLO is late, whether or not it ever comes out. It is only given up once a later
// one has come out, so the queue of a dead pipeline stays a backlog.
func (f *flights) review(now, slo time.Duration, t *tally) {
	giveUp := max(10*slo, time.Minute)
	for id, one := range f.pending {
		age, weight := now-one.since, one.thinning.weight()
		if age > slo && !one.overdue {
			t.latencies.add(age, weight)
			t.overdue += weight
			one.overdue = true
			f.pending[id] = one
		}
		if age > giveUp && one.since < f.overtaken {
			delete(f.pending, id)
		} else {
			t.waiting += weight
		}
	}
	for spare := mostInFlight / 4; f.thinning > 0 && len(f.pending) < spare; spare /= 2 {
		f.thinning--
	}
}
