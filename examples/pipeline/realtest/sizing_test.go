//go:build real

package realtest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/pipeline/internal/rig"
)

const (
	baseRate = 1500 // records a second
	observed = 8 * rig.Interval
	// patience is for each phase. It is spent only when the machine or vrb misbehaves.
	patience = 2 * time.Minute
)

// TestSizingFollowsTheLoad is vrb's main job, with the example's own configuration.
func TestSizingFollowsTheLoad(t *testing.T) {
	r := &run{t: t, vrb: rig.NewWorkspace(t, rig.Dir(t), "interval="+rig.Interval.String())}
	t.Cleanup(r.logFigures)
	r.vrb.KeepObservations()
	metricsDown := r.vrb.RelayMetrics()
	r.pipeline = rig.Start(t, rig.DefaultEngine(t), baseRate)

	r.observe()
	r.cut()

	stop := r.vrb.Watch()
	base := r.settle()
	raised := r.tripleLoad(base)
	r.lowerLoad(base, raised)
	metricsDown.Store(true)
	r.doubleLoadUnseen()
	metricsDown.Store(false)
	r.breakSLO()
	r.recoverSLO()
	stop()
	r.expectNoLoans("after a stop")
	r.crash()

	r.vrb.Run("destroy", "-auto-approve")
	r.pipeline.ExpectLimits("after destroy", rig.FirstLimits())
	if lost := r.pipeline.Lost(); lost > 0 {
		t.Errorf("the pipeline lost %d records", lost)
	}
}

type run struct {
	t        *testing.T
	vrb      rig.Workspace
	pipeline rig.Pipeline
	figures  strings.Builder
}

func (r *run) observe() {
	start := r.pipeline.Latencies()
	r.vrb.Run("observe", "-for", observed.String())
	r.note("at first", "%v, p95 ≤ %gms", r.pipeline.Limits(), r.pipeline.Latencies().P95MsSince(start))
}

func (r *run) cut() {
	first, horizon := rig.FirstLimits(), "-horizon="+observed.String()
	if unasked := r.vrb.Plan("plan", "-json").After; !maps.Equal(unasked, first) {
		r.t.Errorf("with no -horizon, %v of record gives the plan %v", observed, unasked)
	}
	r.t.Logf("vrb plan printed:\n%s", r.vrb.Run("plan", horizon, "-out", "first.plan"))
	r.pipeline.ExpectLimits("after observe and plan", first)
	planned := r.vrb.Plan("show", "-json", "first.plan").After
	if planned.Total() > first.Total()*2/3 {
		r.t.Fatalf("the plan keeps %v of %v, want a third cut or more", planned, first)
	}
	r.vrb.Run("apply", "first.plan")
	r.pipeline.ExpectLimits("after apply", planned)
	r.vrb.ExpectNoChanges(horizon)

	before, held := r.pipeline.Follow("the SLO holds at the planned limits", patience/2, rig.Stretch.HoldsSLO)
	r.note("after apply", "%v", slices.Concat(before, held))
}

// settle waits out watch's first cuts, which would hide what the load then does.
// It returns the millicores that it ends on.
func (r *run) settle() float64 {
	before, settled := r.pipeline.Follow("watch has settled and the SLO holds", patience, func(s rig.Stretch) bool {
		early, late := s.Halves()
		return s.HoldsSLO() && late.CPU() > 0.95*early.CPU()
	})
	r.note("under watch", "%v; before that, %d missed in %v", settled, before.Misses(), before.Duration())
	_, late := settled.Halves()
	return late.CPU()
}

func (r *run) tripleLoad(base float64) float64 {
	r.pipeline.SetRate(3 * baseRate)
	before, raised := r.pipeline.Follow("the tripled load has more CPU and the SLO holds", patience, func(s rig.Stretch) bool {
		return !s[0].Missed() && s.HoldsSLO() && s.CPU() > 1.2*base
	})
	r.note("load tripled", "%v, from %v after the rise; before that, %d missed", raised, before.Duration(), before.Misses())
	return raised.CPU()
}

func (r *run) lowerLoad(base, raised float64) {
	r.pipeline.SetRate(baseRate)
	before, cut := r.pipeline.Follow("most of the raise is given back and the SLO holds", patience, func(s rig.Stretch) bool {
		return s.HoldsSLO() && s.CPU() < (base+raised)/2
	})
	r.note("load lowered", "%v, from %v after the fall", cut, before.Duration())
}

// doubleLoadUnseen is for while vrb gets no metrics.
func (r *run) doubleLoadUnseen() {
	blind := r.pipeline.SampleUntil("vrb has missed its metrics", patience, func(s rig.Stretch) bool { return len(s) == 3 })
	base := blind.Last(1).CPU()
	r.pipeline.SetRate(2 * baseRate)
	before, held := r.pipeline.Follow("the SLO holds at twice the load", patience, func(s rig.Stretch) bool { return s.Misses() == 0 })
	r.note("blind, doubled", "%v, from %gm; before that, %d missed in %v", held, base, before.Misses(), before.Duration())
	all := slices.Concat(blind.Last(1), before, held)
	for i, s := range all[1:] {
		for worker, limit := range s.Limits {
			if was := all[i].Limits[worker]; limit < was {
				r.t.Errorf("%s was cut from %dm to %dm with no metrics", worker, was, limit)
			}
		}
	}
	r.pipeline.SetRate(baseRate)
}

// breakSLO starves a worker while vrb is wholly paused. No step in the load is sure to
// cause a miss: vrb answers it, and the workers get cheaper as their queues grow.
func (r *run) breakSLO() {
	r.vrb.Run("pause", "-all")
	r.pipeline.SetLimit("parse", 10)
	starved := r.pipeline.SampleUntil("the SLO is broken", patience, func(s rig.Stretch) bool { return s.Last(2).Misses() == 2 })
	if left := starved[len(starved)-1].Limits["parse"]; left != 10 {
		r.t.Fatalf("parse was given %dm during the pause", left)
	}
	r.note("starved", "%v", starved)
}

func (r *run) recoverSLO() {
	r.vrb.Run("resume")
	const enough = 3
	all := r.pipeline.SampleUntil("the SLO is back", patience, func(s rig.Stretch) bool { return len(s) >= enough && s.Last(enough).Misses() == 0 })
	r.note("resumed", "%v, after %d missed", all.Last(enough), all.Misses())
}

// crash kills a watch whose bases alone would not keep up, and starts no other.
func (r *run) crash() {
	ctx, kill := context.WithCancel(r.t.Context())
	defer kill()
	watch := r.vrb.Command(ctx, "watch")
	if err := watch.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.pipeline.SampleUntil("watch has cut the bases", patience, func(s rig.Stretch) bool { return s[len(s)-1].Limits.Total() < 400 })
	r.pipeline.SetRate(3 * baseRate)
	lent := r.pipeline.SampleUntil("it lends", patience, func(s rig.Stretch) bool { return len(s) >= 2 && s.Last(2).CPU() > float64(s[len(s)-1].Limits.Total()) })
	kill()
	_ = watch.Wait() // it was killed
	bases := lent[len(lent)-1].Limits.Total()
	before, held := r.pipeline.Follow("its loans have become limits and the SLO holds", patience, func(s rig.Stretch) bool {
		return s.HoldsSLO() && s[0].Limits.Total() > bases
	})
	r.note("killed", "%v, from bases of %dm; before that, %d missed", held, bases, before.Misses())
	r.expectNoLoans("after a crash")
}

func (r *run) expectNoLoans(when string) {
	if enforced, bursts := r.pipeline.Enforced(), r.pipeline.Bursts(); !maps.Equal(enforced, r.pipeline.Limits()) || len(bursts) > 0 {
		r.t.Errorf("%s, Docker has %v, and the kernel %v with bursts of %v", when, r.pipeline.Limits(), enforced, bursts)
	}
}

func (r *run) note(phase, format string, args ...any) {
	fmt.Fprintf(&r.figures, "%-14s %s\n", phase, fmt.Sprintf(format, args...))
}

func (r *run) logFigures() {
	r.t.Logf("figures, in intervals of %v under a p95 of %dms:\n%s", rig.Interval, rig.SLOMs, &r.figures)
}
