package state

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// expectedHistory works a history out the slow way.
func expectedHistory(byMinute map[int]record.Observation) (history record.History) {
	byHour := map[int][]record.Observation{}
	for _, n := range slices.Sorted(maps.Keys(byMinute)) {
		history.Recent = append(history.Recent, byMinute[n])
		byHour[n/60] = append(byHour[n/60], byMinute[n])
	}
	history.Recent = history.Recent[max(0, len(history.Recent)-record.RecentIntervals):]
	for _, h := range slices.Sorted(maps.Keys(byHour)) {
		history.Hours = append(history.Hours, must(record.NewHour(minute(60*h), record.Pack(byHour[h]))))
	}
	return history
}

func TestHistoryIsRightInAnyOrderOfWrites(t *testing.T) {
	s, path := onDisk(t)
	other := closing(t, must(Open(ctx, path)))
	random := rand.New(rand.NewPCG(1, 2))
	model := map[int]record.Observation{}
	for range 16 {
		writer := []*Store{s, s, s, other}[random.IntN(4)]
		for range 1 + random.IntN(2) {
			var batch []record.Observation
			first := random.IntN(500)
			for _, i := range random.Perm(1 + random.IntN(70)) {
				o := observed("etl", minute(first+i), lang.Rate(random.IntN(20)), "parse")
				if random.IntN(5) == 0 {
					o.Rate = record.Maybe[lang.Rate]{}
				}
				batch, model[first+i] = append(batch, o), o
			}
			check(writer.Record(ctx, batch...))
		}
		equal(t, historyOf(s, "etl"), expectedHistory(model))
	}
	equal(t, len(model) > record.RecentIntervals, true)
}

func TestAnHourThatLosesItsRatesCountsNone(t *testing.T) {
	s := inMemory(t)
	o := observed("etl", minute(1), 5, "parse")
	check(s.Record(ctx, o))
	earlier := historyOf(s, "etl")
	o.Rate = record.Some(lang.Rate(math.Inf(1)))
	check(s.Record(ctx, o))
	o.Rate = record.Maybe[lang.Rate]{}
	equal(t, historyOf(s, "etl").Recent, []record.Observation{o})
	equal(t, historyOf(s, "etl").Hours[0].Intervals, 0)
	equal(t, earlier.Recent[0].Rate.Value, 5)
}

func TestReplacingOneWorkerKeepsTheOthersAndTheirTraffic(t *testing.T) {
	s := inMemory(t)
	want := observed("etl", minute(1), 5, "parse", "publish")
	check(s.Record(ctx, want))
	update := observed("etl", minute(1), 9, "publish")
	update.Latency = record.Maybe[record.Milliseconds]{}
	check(s.Record(ctx, update))
	want.Rate, want.Workers[1] = update.Rate, update.Workers[0]
	equal(t, all(s), []record.Observation{want})
}

func TestRecordIsAllOrNothing(t *testing.T) {
	s := inMemory(t)
	wantError(t, s.Record(ctx, observed("etl", minute(1), 5), record.Observation{Topology: "etl"}), "needs a topology and a time")
	equal(t, must(s.IsEmpty(ctx)), true)
}

func TestASpanExcludesItsStart(t *testing.T) {
	s := inMemory(t)
	check(s.Record(ctx, append(minutes("etl", 1, 9, "parse"), minutes("other", 1, 9, "x")...)...))
	equal(t, must(s.Observations(ctx, "etl", Span{From: minute(3), To: minute(5)})), minutes("etl", 4, 5, "parse"))
}

func TestTally(t *testing.T) {
	ms := record.Some[record.Milliseconds]
	rate := record.Some[lang.Rate]
	met, missed, undecided := Tally{Intervals: 1}, Tally{Intervals: 1, Misses: 1}, Tally{Undecided: 1}
	for name, test := range map[string]struct {
		traffic record.Traffic
		want    Tally
	}{
		"on the SLO":          {record.Traffic{Latency: ms(200)}, met},
		"above it":            {record.Traffic{Latency: ms(200.1)}, missed},
		"no latency":          {record.Traffic{Rate: rate(5)}, undecided},
		"a lower bound below": {record.Traffic{Latency: ms(100), AtLeast: true}, undecided},
		"a lower bound above": {record.Traffic{Latency: ms(500), AtLeast: true}, missed},
		"a mean":              {record.Traffic{Latency: ms(80), Percentile: record.Some(lang.Mean)}, undecided},
		"only the survivors":  {record.Traffic{Latency: ms(90), Rate: rate(1000), Failures: rate(400)}, undecided},
		"a rare failure":      {record.Traffic{Latency: ms(90), Rate: rate(1000), Failures: rate(1)}, met},
	} {
		t.Run(name, func(t *testing.T) {
			s := inMemory(t)
			check(s.Record(ctx, observed("etl", minute(1), 1), record.Observation{Topology: "etl", End: minute(2), Traffic: test.traffic}))
			equal(t, must(s.Tally(ctx, "etl", slo, Span{From: minute(1)})), test.want)
		})
	}
}

func TestPruningStopsTheFileGrowing(t *testing.T) {
	s, path := onDisk(t)
	config := configOf("etl")
	config.Quotas.Retention = 6 * time.Hour
	var sizes []int64
	for hour := range 36 {
		check(s.Record(ctx, minutes("etl", 60*hour, 60*hour+59, "parse", "publish")...))
		historyOf(s, "etl")
		check(s.Prune(ctx, config, minute(60*hour+59)))
		sizes = append(sizes, must(os.Stat(path)).Size())
	}
	if sizes[35] > sizes[11]*11/10 {
		t.Errorf("the file keeps growing: %v", sizes)
	}
	equal(t, all(s), minutes("etl", 60*29, 60*35+59, "parse", "publish"))
	equal(t, len(historyOf(s, "etl").Hours), 7)
}

func TestOnlyAConfiguredTopologyOutlastsASilence(t *testing.T) {
	s := inMemory(t)
	check(s.Record(ctx, append(minutes("etl", 1, 2, "parse"), minutes("removed", 1, 2, "parse")...)...))
	check(s.Prune(ctx, configOf("etl"), epoch.Add(30*day)))
	equal(t, all(s), minutes("etl", 1, 2, "parse"))
	equal(t, historyOf(s, "removed"), record.History{})
}

func TestImportExpiresOldSamplesButNotItsOwn(t *testing.T) {
	s := inMemory(t)
	check(s.Import(ctx, minutes("etl", 0, 299), time.Hour))
	equal(t, len(all(s)), 300)
	check(s.Import(ctx, minutes("etl", 300, 300), time.Hour))
	equal(t, all(s), minutes("etl", 240, 300))
}

func TestAMistypedYearExpiresNothing(t *testing.T) {
	s := inMemory(t)
	check(s.Record(ctx, observed("etl", time.Now(), 1)))
	check(s.Import(ctx, []record.Observation{observed("etl", time.Now().AddDate(40, 0, 0), 1)}, 14*day))
	equal(t, len(all(s)), 2)
}

func TestARenamedWorkerKeepsItsPackedHours(t *testing.T) {
	s := inMemory(t)
	check(s.Record(ctx, minutes("etl", 1, 90, "parse", "publish")...))
	must(s.Rename(ctx, lang.Address(parse), lang.Address{Topology: "etl", Worker: "read"}))
	hours := historyOf(s, "etl").Hours
	equal(t, len(hours), 2)
	for _, hour := range hours {
		equal(t, hour.Busiest.Workers[1].Worker, "read")
	}
}
