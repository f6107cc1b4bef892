package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// instants gives when a zone's clocks showed a time: once as a rule, twice as
// they went back, and never as they went forward.
func instants(shown time.Time, zone *time.Location) (found []time.Time) {
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := shown.Add(near).In(zone).Zone()
		at := shown.Add(-time.Duration(offset) * time.Second)
		if _, then := at.In(zone).Zone(); then == offset && !slices.ContainsFunc(found, at.Equal) {
			found = append(found, at)
		}
	}
	return found
}

// local places what the clock showed in the dialect's zone.
func (ts Times) local(row Row, shown time.Time) (time.Time, error) {
	t, cell := ts.table, ts.Cell(row)
	found := instants(shown, t.location)
	switch len(found) {
	case 0:
		return shown, fmt.Errorf("%s never came in %s, whose clocks went forward; if the file is in another zone, %s", Quote(cell), t.Zone, t.Advice("timezone", "ZONE"))
	case 1:
		return found[0], nil
	}
	pass := ts.passes()[row.Line]
	if pass == "" {
		pass = t.RepeatedHour
	}
	switch pass {
	case lang.FirstPass:
		return found[0], nil
	case lang.SecondPass:
		return found[1], nil
	}
	return shown, fmt.Errorf("%s came twice in %s, whose clocks went back, and the order of the rows does not settle which is meant; %s",
		Quote(cell), t.Zone, t.Advice("repeated-hour", string(lang.FirstPass), string(lang.SecondPass)))
}

// reading is what the clock showed on one line.
type reading struct {
	line  int
	shown time.Time
}

// findPasses settles the lines in a repeated hour where the rows, in order,
// run into that hour, go back once, and run out of it.
func (ts Times) findPasses() map[int]lang.RepeatedHour {
	passes := map[int]lang.RepeatedHour{}
	var before time.Time
	var run []reading
	for row := range ts.table.Rows() {
		shown, zoned, err := ts.written(ts.Cell(row))
		switch {
		case err != nil || zoned:
			before, run = time.Time{}, nil
		case len(instants(shown, ts.table.location)) == 2:
			run = append(run, reading{row.Line, shown})
		default:
			if len(run) > 0 && !before.IsZero() {
				settleRun(passes, before, run, shown)
			}
			before, run = shown, nil
		}
	}
	return passes
}

func settleRun(passes map[int]lang.RepeatedHour, before time.Time, run []reading, after time.Time) {
	if after.Before(before) { // newest first
		before, after = after, before
		slices.Reverse(run)
	}
	var turns []int
	for i := 1; i < len(run); i++ {
		if run[i].shown.Before(run[i-1].shown) {
			turns = append(turns, i)
		}
	}
	if len(turns) != 1 || !before.Before(run[0].shown) || !after.After(run[len(run)-1].shown) {
		return
	}
	for i, r := range run {
		if passes[r.line] = lang.FirstPass; i >= turns[0] {
			passes[r.line] = lang.SecondPass
		}
	}
}

// inZone places what the clock showed by a cell's own offset, or by its
// abbreviation, which means something only within the dialect's zone.
func (ts Times) inZone(cell string, shown time.Time, zone string) (time.Time, error) {
	if zone == "Z" || zone == "UTC" || zone == "GMT" {
		return shown, nil
	}
	if sign := strings.IndexAny(zone, "+-"); sign >= 0 {
		offset, ok := readOffset(zone[sign:])
		if !ok {
			return shown, notATime(cell)
		}
		return shown.Add(-offset), nil
	}
	for _, at := range instants(shown, ts.table.location) {
		if name, _ := at.In(ts.table.location).Zone(); name == zone {
			return at, nil
		}
	}
	return shown, fmt.Errorf("%s has no offset, and %s may stand for several; %s with a zone that used it then, such as Europe/Berlin for CET",
		Quote(cell), zone, ts.table.Advice("timezone", "ZONE"))
}

func readOffset(text string) (time.Duration, bool) {
	text, _, _ = strings.Cut(text, " ")
	if hours, _, _ := strings.Cut(text, ":"); len(hours)%2 == 0 {
		text = text[:1] + "0" + text[1:]
	}
	t, ok := parseAny(text, "-07:00", "-0700", "-07")
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second, ok
}
