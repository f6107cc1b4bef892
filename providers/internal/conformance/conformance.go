// Package conformance tests what the engine relies on in every [providers.Runtime].
//
// A runtime's own tests start two workers on the real system and call [Run].
package conformance

import (
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// FirstLimit is the one that [Bed.Busy] starts with.
const FirstLimit record.Limit = 100

// Bed is a runtime and its workers, each of one running instance.
type Bed struct {
	Runtime providers.Runtime
	// Busy has [FirstLimit], and wants at least 500m.
	Busy lang.Target
	// Free has no limit.
	Free lang.Target
	// Missing names nothing.
	Missing lang.Target

	// Actual finds a worker's limit by some way other than the runtime.
	Actual func(*testing.T, lang.Target) record.Limit
	// Remove takes a worker away for good.
	Remove func(*testing.T, lang.Target)
	// Clock is nil for real time.
	Clock providers.Clock

	// KeepsFirstLimit is set where a worker that has had a limit cannot be rid of it.
	KeepsFirstLimit bool
	// NoThrottling is set where the runtime cannot count throttled periods.
	NoThrottling bool
	// Remote is set where its cgroups are out of reach, so that nothing can be lent.
	Remote bool
}

// Run tests the runtime. It leaves Busy with its first limit, and Free removed.
func Run(t *testing.T, b Bed) {
	t.Run("the host is described", b.describesTheHost)
	t.Run("readings keep the order of their targets", b.readsInOrder)
	t.Run("a limit is set, read back and restored", b.setsAndRestores)
	t.Run("a limit is enforced and counted", b.enforcesAndCounts)
	t.Run("a negative limit changes nothing", b.refusesANegativeLimit)
	t.Run("a weight is set, read back and restored", b.weighs)
	t.Run("calls may overlap", b.takesOverlappingCalls)
	if _, lends := b.Runtime.(providers.Lender); lends && !b.Remote {
		b.runLoans(t)
	}
	t.Run("a first limit is lifted, or said to stay", b.liftsAFirstLimit)
	t.Run("a removed worker is not found", b.losesARemovedWorker)
}

func (b Bed) describesTheHost(t *testing.T) {
	if host, err := b.Runtime.Host(t.Context()); err != nil || host.CPU < 1000 || host.NoBandwidthControl || host.Problem != "" {
		t.Errorf("got %+v, %v", host, err)
	}
}

func (b Bed) readsInOrder(t *testing.T) {
	readings := b.read(t, b.Free, b.Missing, b.Busy)
	free, missing, busy := only(t, readings[0]), readings[1], only(t, readings[2])
	if free.Limit != record.NoLimit || busy.Limit != FirstLimit || free.ID == busy.ID {
		t.Errorf("got %+v and %+v, want two instances with no limit and with %s", free.Instance, busy.Instance, FirstLimit)
	}
	name := b.Missing.Name[strings.LastIndexAny(b.Missing.Name, "/=")+1:]
	if !errors.Is(missing.Err, providers.ErrNotFound) || len(missing.Instances) > 0 || !strings.Contains(missing.Err.Error(), name) {
		t.Errorf("got %+v, want an ErrNotFound that names %q", missing, name)
	}
	b.read(t)
}

func (b Bed) setsAndRestores(t *testing.T) {
	// Twice the same, since a step that was cut short is taken again.
	for _, limit := range []record.Limit{350, 350, 70, FirstLimit} {
		b.set(t, b.Busy, limit)
	}
	if got := b.Actual(t, b.Free); got != record.NoLimit {
		t.Errorf("the other worker now has %s", got)
	}
}

func (b Bed) enforcesAndCounts(t *testing.T) {
	now := time.Now
	if b.Clock != nil {
		now = b.Clock.Now
	}
	from := b.countersAfter(t, now()) // older ones may be from under another limit
	to := b.countersAfter(t, from.At.Add(2*time.Second))
	// A busy machine can only lower the use.
	if used := 1000 * float64(to.Used-from.Used) / float64(to.At.Sub(from.At)); used <= 1 || used > 1.5*float64(FirstLimit) {
		t.Errorf("under %s it used %.0fm", FirstLimit, used)
	}
	if to.NoThrottling != b.NoThrottling {
		t.Errorf("NoThrottling is %t", to.NoThrottling)
	}
	if !b.NoThrottling && (to.ThrottledPeriods <= from.ThrottledPeriods || to.Periods <= from.Periods || to.ThrottledPeriods > to.Periods) {
		t.Errorf("the counters went from %+v to %+v, want throttled periods", from, to)
	}
}

func (b Bed) refusesANegativeLimit(t *testing.T) {
	err := b.Runtime.SetLimit(t.Context(), b.instance(t, b.Busy).Instance, -100)
	if got := b.Actual(t, b.Busy); err == nil || errors.Is(err, providers.ErrNotFound) || got != FirstLimit {
		t.Errorf("got %v, and a limit of %s", err, got)
	}
}

func (b Bed) takesOverlappingCalls(t *testing.T) {
	busy := b.instance(t, b.Busy).Instance
	var calls errgroup.Group
	calls.Go(func() error { return b.Runtime.SetLimit(t.Context(), busy, 200) })
	for range 4 {
		calls.Go(func() error {
			readings, err := b.Runtime.Read(t.Context(), []lang.Target{b.Busy})
			if err != nil {
				return err
			}
			return readings[0].Err
		})
	}
	if err := calls.Wait(); err != nil {
		t.Error(err)
	}
	b.holds(t, b.Busy, busy, 200)
	b.set(t, b.Busy, FirstLimit)
}

func (b Bed) liftsAFirstLimit(t *testing.T) {
	b.set(t, b.Free, 600)
	if !b.KeepsFirstLimit {
		b.set(t, b.Free, record.NoLimit)
		return
	}
	free := b.instance(t, b.Free).Instance
	if err := b.Runtime.SetLimit(t.Context(), free, record.NoLimit); err == nil {
		t.Error("it claims to have lifted the limit")
	}
	b.holds(t, b.Free, free, 600)
}

func (b Bed) losesARemovedWorker(t *testing.T) {
	free := b.instance(t, b.Free).Instance
	b.Remove(t, b.Free)
	readings := b.read(t, b.Free, b.Busy)
	// With neither an error nor an instance, the engine takes it to be not found.
	if gone := readings[0]; len(gone.Instances) > 0 || gone.Err != nil && !errors.Is(gone.Err, providers.ErrNotFound) {
		t.Errorf("it reads as %+v", gone)
	}
	only(t, readings[1])
	if err := b.Runtime.SetLimit(t.Context(), free, 300); !errors.Is(err, providers.ErrNotFound) {
		t.Errorf("setting its limit gave %v", err)
	}
}
