package bo

import (
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

func (r *rig) expects(limit lang.Millicores, latency record.Milliseconds, widest float64) Prediction {
	r.Helper()
	p := r.next().Predict([]lang.Millicores{limit})
	if p.Overwhelmed || latency < p.Low || latency > p.High || float64(p.High/p.Low) > widest {
		r.Errorf("under %s: %+v, want a range of at most %g times around %g ms", limit, p, widest, latency)
	}
	return p
}

func TestPredictsFromOneInterval(t *testing.T) {
	r := newRig(t, 1)
	r.observe(1, traffic(3), sample(1000, 300, 0))
	r.expects(1000, 3, 5)
}

func TestPredictsHowABacklogGrowsOrDrains(t *testing.T) {
	r := newRig(t, 1)
	r.observe(20, traffic(60), sample(400, 300, 0.2))
	// The cost doubles, so two thirds of the events are served and 20 s of them are left each minute.
	for _, backlog := range []float64{20_000, 40_000} {
		behind := traffic(record.Milliseconds(backlog))
		behind.Backlog = record.Some(backlog)
		r.observe(1, behind, sample(400, 400, 1))
	}
	r.expects(400, 59_000, 2.5)
	// However much CPU it gets, the first events out have waited 40 s.
	if p := r.expects(4000, 36_000, 2.5); p.Risk < 0.99 {
		t.Errorf("the chance of a miss is %g with 40 s of events waiting", p.Risk)
	}
}

func TestASaturatedWorkerThatKeepsUpHasNoQueue(t *testing.T) {
	r := newRig(t, 1)
	r.observe(20, traffic(60), sample(330, 300, 0.5))
	r.observe(3, traffic(130), sample(250, 250, 0.95))
	if p := r.expects(250, 130, 4); p.Risk > 0.2 {
		t.Errorf("the chance of a miss is %g, though it has been meeting the SLO", p.Risk)
	}
}

func TestAPeakThatCannotBeServedHasNoBound(t *testing.T) {
	r := newRig(t, 1)
	r.observe(20, traffic(60), sample(400, 300, 0.2))
	peak, _ := r.next().model.Over(time.Time{})
	if p := peak.Predict([]lang.Millicores{200}); !p.Overwhelmed || p.Risk < 0.99 {
		t.Errorf("predicts %+v", p)
	}
}

func TestPredictsFromALoadOfHoursAgo(t *testing.T) {
	r := newRig(t, 1)
	r.observe(1, traffic(60), sample(400, 300, 0.2))
	r.observe(2, record.Traffic{Rate: record.Some[lang.Rate](0)}, sample(400, 5, 0))
	r.past = record.History{Hours: []record.Hour{{Intervals: 1, Busiest: r.past.Recent[0]}, {Intervals: 1, Busiest: r.past.Recent[1]}}, Recent: r.past.Recent[2:]}
	r.expects(400, 60, 5)
}
