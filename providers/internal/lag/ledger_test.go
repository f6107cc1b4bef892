package lag

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

var (
	origin = time.Unix(1e9, 0)
	polled = Signal{SLO: lang.SLO{Latency: time.Second, Percentile: 95}, Step: 100 * time.Millisecond}
)

// counter gives a count after some seconds, or NaN if it cannot be read then.
type counter func(s float64) float64

type partition struct{ produced, consumed counter }

// steady counts 100 events a second, each after a delay.
func steady(delay float64) counter {
	return func(s float64) float64 { return math.Floor(100 * (s + 1000 - delay)) }
}

func (c counter) until(end float64, then counter) counter {
	return func(s float64) float64 {
		if s < end {
			return c(s)
		}
		return then(s)
	}
}

func (c counter) stopsAt(end float64) counter {
	return func(s float64) float64 { return c(min(s, end)) }
}

func (c counter) committedEvery(period float64) counter {
	return func(s float64) float64 { return c(period*math.Floor((s+0.3)/period) - 0.3) }
}

func unread(float64) float64 { return math.NaN() }

// play gives the last of some minutes.
func play(signal Signal, minutes int, partitions map[string]partition) (l *Ledger, traffic record.Traffic, err error) {
	l = NewLedger(signal)
	var elapsed time.Duration
	for end := time.Minute; end <= time.Duration(minutes)*time.Minute; end += time.Minute {
		for ; elapsed <= end; elapsed += signal.Step {
			for name, p := range partitions {
				if n := p.produced(elapsed.Seconds()); !math.IsNaN(n) {
					l.Produced(name, Sample{origin.Add(elapsed), n})
				}
				if n := p.consumed(elapsed.Seconds()); !math.IsNaN(n) {
					l.Consumed(name, Sample{origin.Add(elapsed), n})
				}
			}
		}
		traffic, err = l.Settle(origin.Add(end-time.Minute), origin.Add(end))
	}
	return l, traffic, err
}

func TestTheSecondMinute(t *testing.T) {
	const unknown = -1
	fine := partition{steady(0), steady(0.3)}
	committed := Signal{SLO: lang.SLO{Latency: 20 * time.Second, Percentile: 95}, Step: time.Second, Trail: 5 * time.Second}
	scraped := Signal{SLO: polled.SLO, Step: 15 * time.Second}
	patient := Signal{SLO: lang.SLO{Latency: 10 * time.Minute, Percentile: 95}, Step: time.Second}
	mean := Signal{SLO: lang.SLO{Latency: time.Second, Percentile: lang.Mean}, Step: polled.Step}
	still := steady(0).stopsAt(0)
	for name, c := range map[string]struct {
		signal            Signal
		partitions        []partition
		verdict           record.Verdict
		rate, ms, backlog float64
		says              string
	}{
		"steady":                   {polled, []partition{fine}, record.Met, 100, 300, 30, ""},
		"the mean":                 {mean, []partition{{steady(0), steady(0.6).until(90, steady(0.2))}}, record.Met, 100, 400, 20, ""},
		"too short to see":         {polled, []partition{{steady(0), steady(0)}}, record.Met, 100, 50, 0, ""},
		"too near the SLO to tell": {polled, []partition{{steady(0), steady(0.95)}}, record.Censored, 100, 950, 95, "hide up to 100ms"},
		"idle":                     {polled, []partition{{still, still}}, record.Unmeasured, 0, unknown, 0, ""},
		"one slow partition":       {polled, append(slices.Repeat([]partition{fine}, 30), partition{steady(0), steady(2)}), record.Missed, 3100, 2000, 1100, ""},
		"the consumer dies":        {polled, []partition{{steady(0), steady(0).stopsAt(110)}}, record.Missed, 100, 7050, 1000, ""},
		"dead, and no more comes":  {polled, []partition{fine, {steady(0).stopsAt(30), steady(1).stopsAt(30)}}, record.Missed, 100, 90950, 130, ""},
		"a backlog of unknown age": {patient, []partition{fine, {still, steady(1).stopsAt(0)}}, record.Censored, 100, 120_000, 130, ""},
		"commits are no wait":      {committed, []partition{{steady(0), steady(0).committedEvery(5)}}, record.Met, 100, 2500, 30, ""},
		"a wait behind commits":    {committed, []partition{{steady(0), steady(8).committedEvery(5)}}, record.Met, 100, 8300, 830, ""},
		"an offset goes back":      {polled, []partition{{steady(0), steady(0).until(119, steady(0.5))}}, record.Unmeasured, 100, unknown, 50, "went back"},
		"both restart":             {polled, []partition{{steady(0).until(90, steady(1090)), steady(0).until(90, steady(1090))}}, record.Unmeasured, unknown, unknown, 0, "went back"},
		"the producer restarted":   {polled, []partition{{steady(0).until(30, steady(1030)), steady(0)}}, record.Unmeasured, 100, unknown, unknown, "more was consumed than produced"},
		"consumed vanished":        {polled, []partition{fine, {steady(0), steady(0).until(30, unread)}}, record.Unmeasured, 200, unknown, unknown, "in b, the counters went unread: what was consumed"},
		"idle but unread":          {polled, []partition{{still, unread}}, record.Unmeasured, unknown, unknown, unknown, "went unread"},
		"a short gap":              {polled, []partition{{steady(0), steady(0.3).until(70, counter(unread).until(72, steady(0.3)))}}, record.Met, 100, 300, 30, ""},
		"a long gap":               {polled, []partition{{steady(0), steady(0.3).until(70, counter(unread).until(80, steady(0.3)))}}, record.Unmeasured, 100, unknown, 30, "unread for 10.1s"},
		"scraped too rarely":       {scraped, []partition{fine}, record.Unmeasured, 100, unknown, 30, "set its latency to 30s or more"},
		"but plainly missed":       {scraped, []partition{{steady(0), steady(40)}}, record.Missed, 100, 40_000, 4000, "finer than the signal"},
	} {
		t.Run(name, func(t *testing.T) {
			partitions := map[string]partition{}
			for i, p := range c.partitions {
				partitions[string(rune('a'+i))] = p
			}
			_, got, err := play(c.signal, 2, partitions)
			near := func(got, want float64) bool { return math.Abs(got-want) <= 0.04*math.Abs(want) }
			if got.Verdict(c.signal.SLO) != c.verdict || !near(float64(got.Rate.Or(unknown)), c.rate) ||
				!near(float64(got.Latency.Or(unknown)), c.ms) || !near(got.Backlog.Or(unknown), c.backlog) {
				t.Errorf("got %s: %+v", got.Verdict(c.signal.SLO), got)
			}
			if (err == nil) != (c.says == "") || (err != nil && !strings.Contains(err.Error(), c.says)) {
				t.Errorf("got error %v, want %q", err, c.says)
			}
		})
	}
}

func TestADoubtSpoilsOnlyItsOwnInterval(t *testing.T) {
	l, rebalance := NewLedger(polled), errors.New("rebalance")
	for second, want := range []error{nil, rebalance, nil} {
		from := origin.Add(time.Duration(second) * time.Second)
		for i := range 10 {
			s := Sample{from.Add(time.Duration(i+1) * polled.Step), float64(10*second + i)}
			l.Produced("", s)
			l.Consumed("", s)
		}
		l.Doubt(want)
		if got, err := l.Settle(from, from.Add(time.Second)); !errors.Is(err, want) || got.Latency.Known != (want == nil) || !got.Rate.Known {
			t.Errorf("second %d: got %+v, %v", second, got, err)
		}
	}
}

func TestADeadConsumerTakesBoundedMemory(t *testing.T) {
	l, got, _ := play(polled, 600, map[string]partition{"": {steady(0), steady(0).stopsAt(1)}})
	q := l.queues[""]
	if waited := got.Latency.Value / 60_000; len(q.produced)+len(q.consumed) > mostKept+1 || !got.AtLeast || waited < 560 || waited > 600 {
		t.Errorf("it keeps %d and %d samples, and gives %+v", len(q.produced), len(q.consumed), got)
	}
}

// A queue with random bursts and a server that pauses, whose every wait is known.
func TestThePercentileIsWithinTheResolutionOfTheTruth(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		rate, busy, burst := math.Pow(10, 2*random.Float64()+0.5), 0.3+0.7*random.Float64(), 1+random.IntN(20)
		var came, left, waits []float64
		var now, free float64
		for now < 130 {
			now += random.ExpFloat64() * float64(burst) / rate
			for range burst {
				if free = max(free, now) + random.ExpFloat64()*busy/rate; random.Float64() < 0.05/rate {
					free += random.Float64()
				}
				if came, left = append(came, now), append(left, free); free > 60 && free <= 120 {
					waits = append(waits, 1000*(free-now))
				}
			}
		}
		count := func(times []float64) counter {
			return func(s float64) float64 { return float64(sort.SearchFloat64s(times, s)) }
		}
		signal, consumed := Signal{SLO: lang.SLO{Latency: time.Hour, Percentile: 95}, Step: polled.Step}, count(left)
		if seed%2 == 1 {
			signal.Step, signal.Trail, consumed = time.Second, 5*time.Second, consumed.committedEvery(5)
		}
		_, got, err := play(signal, 2, map[string]partition{"": {count(came), consumed}})
		slices.Sort(waits)
		truth := waits[len(waits)*95/100]
		if off := math.Abs(float64(got.Latency.Value) - truth); err != nil || off > max(0.2*truth, float64(signal.grain().Milliseconds())) {
			t.Errorf("seed %d: got %.0f ms and %v, want %.0f ms", seed, got.Latency.Value, err, truth)
		}
	}
}
