package plan_test

import (
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

var silence record.Traffic

func (o outcome) heldFor(code plan.Cause) outcome {
	o.t.Helper()
	if hold := o.Changes[0].Hold; hold == nil || hold.Code != code {
		o.t.Errorf("the hold is %v, want %s", hold, code)
	}
	return o
}

func TestWithNoSignalLimitsGoByUseAndThrottling(t *testing.T) {
	for name, c := range map[string]struct {
		usual, once record.WorkerSample
		want        record.Limit
		words       string
	}{
		"a multiple of the peak": {sample(1000, 100, 0), sample(1000, 300, 0), 660, "needed 300m at its peak"},
		"no more than half":      {sample(1000, 10, 0), sample(1000, 20, 0), 500, "in steps"},
		"none counts as a core":  {sample(record.NoLimit, 10, 0), sample(record.NoLimit, 20, 0), 500, "in steps"},
		"throttled a little":     {sample(1000, 10, 0), sample(1000, 20, 0.01), 1000, "throttled in 1% of periods"},
		"throttled a lot":        {sample(400, 10, 0), sample(400, 20, 0.2), 600, "throttled in 20% of periods under 400m"},
		"saturated":              {sample(300, 100, 0), sample(300, 300, 1), 1100, "needed 500m"},
		"close, but never waits": {sample(500, 100, 0), sample(500, 350, 0), 500, "needed 350m"},
		"too close":              {sample(500, 100, 0), sample(500, 450, 0), 990, "needed 450m"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, oneWorker, "")
			s.observe(60, silence, c.usual)
			s.observe(1, silence, c.once)
			s.observe(60, silence, c.usual)
			code := plan.NoSignal
			if c.want == c.usual.Limit.Value {
				code = plan.Settled
			}
			for _, planned := range []func() outcome{s.fixed, s.next} {
				s.connect(c.usual.Limit.Value)
				p := planned().gives(0, c.want, c.want).because(0, code, c.words)
				if p.warns("add a metrics block"); !p.Topologies[0].NoSignal || p.Topologies[0].Predicted.Known {
					t.Errorf("the outlook is %+v", p.Topologies[0])
				}
				s.connect(c.want)
				planned().does(0, plan.NoOp)
			}
		})
	}
}

func TestWithNoSignalACutNeedsItsRecord(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(20, silence, sample(1000, 10, 0))
	s.connect(1000)
	s.next().gives(0, 1000, 1000).heldFor(plan.Waiting)
	s.observe(10, silence, sample(1000, 10, 0))
	s.next().gives(0, 500, 500)
	if p := s.weekly().gives(0, 1000, 1000).heldFor(plan.ShortRecord); p.Changes[0].Possible != 500 || p.Topologies[0].Replay.AcceptedBy != "30m" {
		t.Errorf("%s is possible, by %+v", p.Changes[0].Possible, p.Topologies[0].Replay)
	}

	// The next step waits until the first has stood as long.
	s.connect(500)
	s.observe(29, silence, sample(500, 10, 0))
	s.next().gives(0, 500, 500)
	s.observe(1, silence, sample(500, 10, 0))
	s.next().gives(0, 250, 250)
	s.fixed().gives(0, 500, 500)

	s.config.Quotas.Guard = false
	s.next().gives(0, 500, 500).heldFor(plan.Waiting)

	s.snapshot.Now = s.snapshot.Now.Add(7 * time.Hour)
	s.fixed().heldFor(plan.MissingMetrics)
}

func TestASignalThatIsMissingIsNotNoSignal(t *testing.T) {
	for name, spoil := range map[string]func(*scene){
		"metrics that fail": func(s *scene) { s.config.Topologies[0].Metrics = &lang.Metrics{LatencyLog: "log"} },
		"a record that had": func(s *scene) { s.observe(60, traffic(100, 20), sample(1000, 10, 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, oneWorker, "")
			spoil(s)
			s.observe(400, silence, sample(1000, 10, 0))
			for _, p := range []outcome{s.fixed(), s.next()} {
				if p.gives(0, 1000, 1000).heldFor(plan.MissingMetrics); p.Topologies[0].NoSignal {
					t.Error("it is said to have no signal")
				}
			}
		})
	}
}

func TestWithNoSignalNothingIsCutBlindly(t *testing.T) {
	uncounted := sample(1000, 10, 0)
	uncounted.Throttled.Known = false
	for _, usual := range []record.WorkerSample{uncounted, sample(1000, 0.2, 0)} {
		s := newScene(t, oneWorker, "")
		s.observe(60, silence, usual)
		s.connect(1000)
		s.fixed().gives(0, 1000, 1000).heldFor(plan.MissingMetrics)
		s.next().gives(0, 1000, 1000).heldFor(plan.MissingMetrics)
	}
}

func TestWithNoSignalAFullNodeTakesNoMargin(t *testing.T) {
	const crowded = `
node "n" {
  cpu      = "1"
  reserved = "0m"
}
topology "t" {
  slo { latency = "200ms" }
  worker "a" {}
  worker "b" { cpu = "700m" }
}`
	for _, limit := range []record.Limit{record.NoLimit, 450} {
		s := newScene(t, crowded)
		s.observe(60, silence, sample(limit, 200, 0), sample(700, 100, 0))
		s.connect(limit, 700)
		s.fixed().gives(0, min(limit, 440), limit)
	}
}

func TestWithNoSignalABaseStandsAlone(t *testing.T) {
	s := newScene(t, oneWorker, "")
	s.observe(60, silence, lent(400, 20, 100))
	s.lend(400)
	p := s.next().gives(0, 220, 220)
	terms, _ := plan.LendingTerms(s.config, s.snapshot)
	if got := []record.Headroom{p.Changes[0].Headroom, terms[p.Changes[0].ID()].Headroom}; slices.Min(got) < 2 {
		t.Errorf("the headrooms are %v", got)
	}
	s.fixed().gives(0, 500, 500) // the loans took its bursts

	stalled := lent(400, 20, 100)
	stalled.Lending.Value.Stalled = 0.06
	s.observe(1, silence, stalled)
	s.next().gives(0, 600, 600).because(0, plan.NoSignal, "stalled for 6% of the time")
}
