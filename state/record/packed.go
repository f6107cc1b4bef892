package record

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Packed is consecutive observations of one topology, in about eight bytes for
// each sample, so that a week of a thousand workers can be read and held at once.
// It keeps every interval. Use is rounded to a tenth of a millicore, throttling
// to a thousandth and traffic to seven digits, but nothing above 0 to 0.
//
// The state file stores it: a change of its layout needs a new format there.
type Packed []byte

const (
	usageUnit     = 0.1
	throttledUnit = 0.001
)

// The flags of an interval.
const (
	hasRate = 1 << iota
	hasLatency
	hasBacklog
	hasFailures
	isAtLeast
	hasSetup // what seldom changes differs from the interval before
	hasPercentile
)

// Pack takes observations in order of time.
func Pack(observations []Observation) Packed {
	var p packer
	var previous Observation
	var previousEnd int64
	for i, o := range observations {
		newSetup := i == 0 || !sameSetup(o, previous)
		p.whole(flag(o.Rate.Known, hasRate) | flag(o.Latency.Known, hasLatency) | flag(o.Backlog.Known, hasBacklog) |
			flag(o.Failures.Known, hasFailures) | flag(o.AtLeast, isAtLeast) | flag(newSetup, hasSetup) | flag(o.Percentile.Known, hasPercentile))
		p.whole(o.End.UnixMilli() - previousEnd)
		p.whole(o.Window.Milliseconds())
		packReal(&p, o.Rate)
		packReal(&p, o.Latency)
		packReal(&p, o.Backlog)
		packReal(&p, o.Failures)
		if newSetup {
			p.setup(o)
		}
		for _, s := range o.Workers {
			packWhole(&p, s.Limit)
			packWhole(&p, inUnits(s.Usage, usageUnit))
			packWhole(&p, inUnits(s.Throttled, throttledUnit))
			packWhole(&p, s.Replicas)
			p.whole(int64(s.GuardRaises)<<1 | flag(s.WarmingUp, 1))
		}
		previous, previousEnd = o, o.End.UnixMilli()
	}
	return Packed(p)
}

func sameSetup(a, b Observation) bool {
	return a.Percentile == b.Percentile && a.LatencyWindow == b.LatencyWindow &&
		slices.EqualFunc(a.Workers, b.Workers, func(a, b WorkerSample) bool { return a.Worker == b.Worker && a.Node == b.Node })
}

func flag(set bool, bit int64) int64 {
	if set {
		return bit
	}
	return 0
}

type packer []byte

func (p *packer) whole(n int64) { *p = binary.AppendUvarint(*p, uint64(n)) }

func (p *packer) text(s string) {
	p.whole(int64(len(s)))
	*p = append(*p, s...)
}

func (p *packer) setup(o Observation) {
	p.whole(int64(math.Float64bits(float64(o.Percentile.Value))))
	p.whole(o.LatencyWindow.Milliseconds())
	p.whole(int64(len(o.Workers)))
	for _, s := range o.Workers {
		p.text(s.Worker)
		p.text(s.Node)
	}
}

func packReal[T ~float64](p *packer, m Maybe[T]) {
	if m.Known {
		*p = binary.LittleEndian.AppendUint32(*p, math.Float32bits(float32(min(float64(m.Value), math.MaxFloat32))))
	}
}

// packWhole writes 0 for unknown.
func packWhole[T ~int | ~int64](p *packer, m Maybe[T]) { p.whole(flag(m.Known, int64(m.Value)+1)) }

func inUnits[T ~float64](m Maybe[T], unit float64) Maybe[int64] {
	const most = 1 << 53
	units := min(max(math.Round(float64(m.Value)/unit), float64(flag(m.Value > 0, 1))), most)
	return Maybe[int64]{Value: int64(units), Known: m.Known}
}

// ErrBadPacking is the error of bytes that [Pack] did not write.
var ErrBadPacking = errors.New("packed observations are malformed")

// All gives the observations, with no topology, and stops at any that is
// malformed. Each is overwritten by the next, its Workers too.
func (p Packed) All() iter.Seq[*Observation] {
	return func(yield func(*Observation) bool) { _ = p.unpack(yield) }
}

func (p Packed) unpack(yield func(*Observation) bool) error {
	var o Observation
	var end int64
	for u := (unpacker{rest: p}); len(u.rest) > 0; {
		flags := u.whole()
		end += u.whole()
		o.End, o.Window = time.UnixMilli(end).UTC(), time.Duration(u.whole())*time.Millisecond
		o.Rate = unpackReal[lang.Rate](&u, flags&hasRate != 0)
		o.Latency = unpackReal[Milliseconds](&u, flags&hasLatency != 0)
		o.Backlog = unpackReal[float64](&u, flags&hasBacklog != 0)
		o.Failures = unpackReal[lang.Rate](&u, flags&hasFailures != 0)
		o.AtLeast, o.Percentile.Known = flags&isAtLeast != 0, flags&hasPercentile != 0
		if flags&hasSetup != 0 {
			u.setup(&o)
		}
		for i := range o.Workers {
			s := &o.Workers[i]
			s.Limit = unpackWhole[Limit](&u)
			s.Usage = fromUnits[Usage](unpackWhole[int64](&u), usageUnit)
			s.Throttled = fromUnits[lang.Share](unpackWhole[int64](&u), throttledUnit)
			s.Replicas = unpackWhole[int](&u)
			rest := u.whole()
			s.GuardRaises, s.WarmingUp = int(rest>>1), rest&1 != 0
		}
		if u.failed {
			return ErrBadPacking
		}
		if !yield(&o) {
			break
		}
	}
	return nil
}

// unpacker gives zeros once it has failed.
type unpacker struct {
	rest   []byte
	failed bool
}

func (u *unpacker) whole() int64 {
	n, size := binary.Uvarint(u.rest)
	if size <= 0 {
		u.rest, u.failed = nil, true
		return 0
	}
	u.rest = u.rest[size:]
	return int64(n)
}

// count is of things that take a byte or more each.
func (u *unpacker) count() int {
	n := u.whole()
	if n < 0 || n > int64(len(u.rest)) {
		u.rest, u.failed = nil, true
		return 0
	}
	return int(n)
}

func (u *unpacker) text() string {
	n := u.count()
	text := string(u.rest[:n])
	u.rest = u.rest[n:]
	return text
}

func (u *unpacker) setup(o *Observation) {
	o.Percentile.Value = lang.Percentile(math.Float64frombits(uint64(u.whole())))
	o.LatencyWindow = time.Duration(u.whole()) * time.Millisecond
	o.Workers = nil
	if n := u.count(); n > 0 {
		o.Workers = make([]WorkerSample, n)
	}
	for i := range o.Workers {
		o.Workers[i].Worker, o.Workers[i].Node = u.text(), u.text()
	}
}

func unpackReal[T ~float64](u *unpacker, known bool) Maybe[T] {
	const size = 4
	if u.failed = u.failed || (known && len(u.rest) < size); u.failed || !known {
		return Maybe[T]{}
	}
	value := math.Float32frombits(binary.LittleEndian.Uint32(u.rest))
	u.rest = u.rest[size:]
	return Some(T(value))
}

func unpackWhole[T ~int | ~int64](u *unpacker) Maybe[T] {
	if n := u.whole(); n != 0 {
		return Some(T(n - 1))
	}
	return Maybe[T]{}
}

func fromUnits[T ~float64](units Maybe[int64], unit float64) Maybe[T] {
	return Maybe[T]{Value: T(float64(units.Value) / (1 / unit)), Known: units.Known}
}
