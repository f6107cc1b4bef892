package state

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// curve gives a column's value in a minute. NaN leaves the cell empty.
type curve func(minute int) float64

func line(start, slope float64) curve { return func(i int) float64 { return start + slope*float64(i) } }

func flat(value float64) curve { return line(value, 0) }

func (c curve) times(factor float64) curve { return func(i int) float64 { return factor * c(i) } }

func (c curve) plus(more float64) curve { return func(i int) float64 { return more + c(i) } }

func (c curve) noisy() curve {
	return func(i int) float64 { return c(i) * (1 + 0.02*rand.New(rand.NewPCG(1, uint64(i))).NormFloat64()) }
}

// total counts a rate up, and is reset every so many minutes. It is read in order.
func (c curve) total(reset int) curve {
	var sum float64
	return func(i int) float64 {
		if i%reset == 0 {
			sum = 0
		}
		sum += 60 * c(i)
		return sum
	}
}

const (
	never        = math.MaxInt
	minutesAWeek = 7 * 24 * 60
)

var (
	absent        = flat(math.NaN())
	morning       = line(100, 8)
	daily   curve = func(i int) float64 { return 600 - 400*math.Cos(2*math.Pi*float64(i)/1440) }
	steps   curve = func(i int) float64 { return float64(100 + i/10*100) }
)

// climbing is a record of one worker under a limit of 2000m.
type climbing struct {
	minutes             int
	use, rate, failures curve
	unlimited           bool
}

// read imports it both in vrb's own columns and as a panel.
func (c climbing) read(t *testing.T, expect func(got CSV, err error, nameOf func(Measure) string)) {
	limit := map[bool]string{false: "2000m", true: "none"}[c.unlimited]
	if c.failures == nil {
		c.failures = absent
	}
	var rows, panel strings.Builder
	for i := range c.minutes {
		cells := strings.ReplaceAll(fmt.Sprintf("%.1f,%.1f,%.1f\n", c.use(i), c.rate(i), c.failures(i)), "NaN", "")
		fmt.Fprintf(&rows, "%s,etl,parse,%s,,,%s", minute(i).Format(time.RFC3339), limit, cells)
		fmt.Fprintf(&panel, "%s,%s", at(60*i), cells)
	}
	t.Helper()
	got, err := readCSV("time,topology,worker,cpu_limit_m,throttled_ratio,latency_ms,cpu_usage_m,rate_per_s,failures_per_s\n" + rows.String())
	expect(got, err, func(m Measure) string { return "column " + measureColumns[m].String() })
	got, err = readPanels([]string{"usage parse=cpu", "unit usage=m", "limit parse=" + limit, "rate in", "failures lost"}, "a.csv\nTime,cpu,in,lost\n"+panel.String())
	expect(got, err, func(m Measure) string { return "given as -" + string(m) })
}

func TestARunningTotalIsRefused(t *testing.T) {
	use, rate := flat(400).noisy(), flat(1000).noisy()
	var rare curve = func(i int) float64 { return map[bool]float64{true: 0.05}[i%200 == 7] }
	for name, c := range map[string]struct {
		climbing
		want Measure
	}{
		"use, in five rows":         {climbing{minutes: 5, use: use.total(never), rate: rate}, Usage},
		"use, in CPU seconds":       {climbing{minutes: 180, use: use.times(0.001).total(never), rate: rate}, Usage},
		"use, with resets":          {climbing{minutes: 600, use: use.total(45), rate: rate}, Usage},
		"use with no limit":         {climbing{minutes: 60, use: use.total(never), rate: rate, unlimited: true}, Usage},
		"use and events together":   {climbing{minutes: 60, use: use.total(never), rate: rate.total(never)}, Rate},
		"events, in twelve rows":    {climbing{minutes: 12, use: use, rate: rate.total(never)}, Rate},
		"few events":                {climbing{minutes: 60, use: use, rate: flat(0.1).total(never)}, Rate},
		"events, with resets":       {climbing{minutes: 600, use: use, rate: flat(10).total(45)}, Rate},
		"an old count of events":    {climbing{minutes: 60, use: use, rate: rate.total(never).plus(4e9)}, Rate},
		"events of a rising load":   {climbing{minutes: 120, use: morning.times(0.4).noisy(), rate: morning.times(0.01).total(never)}, Rate},
		"events of a daily swing":   {climbing{minutes: minutesAWeek, use: daily.noisy(), rate: daily.total(never)}, Rate},
		"events alone, for days":    {climbing{minutes: 3000, use: absent, rate: flat(1).total(never)}, Rate},
		"events of a busy worker":   {climbing{minutes: 120, use: flat(1990), rate: rate.total(never)}, Rate},
		"failures":                  {climbing{minutes: 120, use: use, rate: rate, failures: flat(2).total(never)}, Failures},
		"rare failures, for a week": {climbing{minutes: minutesAWeek, use: use, rate: rate, failures: rare.total(4000)}, Failures},
	} {
		t.Run(name, func(t *testing.T) {
			c.read(t, func(_ CSV, err error, nameOf func(Measure) string) {
				for _, part := range []string{nameOf(c.want), "is a running total", "as rate() gives it"} {
					wantError(t, err, part)
				}
			})
		})
	}
}

func TestARisingLoadIsImported(t *testing.T) {
	var repeated curve = func(i int) float64 { return morning(i % 40) }
	var doubling curve = func(i int) float64 { return 20 * math.Exp2(float64(i)/10) }
	var incidents curve = func(i int) float64 { return max(0, float64(i%1440-1430)) }
	var misread curve = func(i int) float64 { return 400 + 50_000*max(0, float64(i-56)) }
	for name, c := range map[string]struct {
		climbing
		unclear bool
	}{
		"a constant":             {climbing: climbing{minutes: 3000, use: flat(400), rate: flat(1000), failures: flat(1)}},
		"a short file":           {climbing: climbing{minutes: 6, use: flat(400), rate: line(100, 100)}},
		"a morning":              {climbing: climbing{minutes: 120, use: morning.noisy(), rate: morning, failures: morning.times(0.01)}},
		"mostly overhead":        {climbing: climbing{minutes: 120, use: morning.times(0.1).plus(300).noisy(), rate: morning}},
		"steps":                  {climbing: climbing{minutes: 120, use: steps, rate: steps}},
		"a doubling load":        {climbing: climbing{minutes: 60, use: doubling.noisy(), rate: doubling}},
		"a repeated test":        {climbing: climbing{minutes: 400, use: repeated, rate: repeated}},
		"a week's growth":        {climbing: climbing{minutes: minutesAWeek, use: line(200, 0.1), rate: line(500, 0.25)}},
		"a test into saturation": {climbing: climbing{minutes: 120, use: func(i int) float64 { return min(2000, 4*morning(i)) }, rate: morning}},
		"daily incidents":        {climbing: climbing{minutes: minutesAWeek, use: flat(400), rate: flat(1000), failures: incidents}, unclear: true},
		"a few impossible rows":  {climbing: climbing{minutes: 60, use: misread, rate: flat(1000)}},
		"a saturated test":       {climbing: climbing{minutes: 120, use: flat(2000), rate: morning}, unclear: true},
		"a rate alone":           {climbing: climbing{minutes: 120, use: absent, rate: morning}, unclear: true},
		"a leak":                 {climbing: climbing{minutes: 120, use: morning, rate: flat(1000)}, unclear: true},
		"failures that mount":    {climbing: climbing{minutes: 60, use: flat(400), rate: flat(1000), failures: line(0, 10)}, unclear: true},
	} {
		t.Run(name, func(t *testing.T) {
			c.read(t, func(got CSV, err error, _ func(Measure) string) {
				if err != nil || strings.Contains(fmt.Sprint(got.Warnings), "only grows") != c.unclear {
					t.Errorf("got %v, and the warnings %q", err, got.Warnings)
				}
			})
		})
	}
}

func TestACountersNameSettlesAnUnclearClimb(t *testing.T) {
	panel := "a.csv\nTime,events_total\n"
	for i := range 20 {
		panel += fmt.Sprintf("%s,%d\n", at(60*i), i)
	}
	_, err := readPanels([]string{"rate events"}, panel)
	wantError(t, err, "named as a counter")
}
