package state

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/table"
	"github.com/vrebalance/vrb/state/record"
)

// panel is a file of series.
type panel struct {
	input
	*table.Frame
}

// offer is one series of a panel.
type offer struct {
	*panel
	index int
}

func (o offer) series() string { return o.Series[o.index] }

// String gives what chooses it.
func (o offer) String() string {
	if o.alone {
		return o.series()
	}
	return o.name + ":" + o.series()
}

type offers []offer

func offersOf(inputs []input) (all offers, err error) {
	for _, in := range inputs {
		p := &panel{input: in}
		if p.Frame, err = in.text.Frame(); err != nil {
			return nil, in.wrap(err)
		}
		if !p.Timed() {
			return nil, in.wrap(fmt.Errorf("line %d: no column holds the time; if one does, %s", p.Header.Line, p.Advice("time-column", "HEADING")))
		}
		for i := range p.Series {
			all = append(all, offer{p, i})
		}
	}
	return all, nil
}

func (all offers) names(name func(offer) string) []string {
	names := make([]string, len(all))
	for i, o := range all {
		names[i] = name(o)
	}
	return names
}

func (all offers) list() string { return table.List(all.names(offer.String)) }

func (all offers) whose(name func(offer) string, text string) (found offers) {
	for _, i := range table.Match(all.names(name), text) {
		found = append(found, all[i])
	}
	return found
}

func (o offer) file() string { return o.name }

// find gives the series that SERIES, FILE or FILE:SERIES stands for.
func (all offers) find(text string) offers {
	found := all.whose(offer.series, text)
	if len(found) > 0 && (found[0].alone || strings.EqualFold(found[0].series(), text)) {
		return found
	}
	// A file's name may hold colons, and so may a series'.
	inFile := all.whose(offer.file, text)
	for i, r := range text {
		if r == ':' && i > 0 && len(inFile) == 0 {
			inFile = all.whose(offer.file, text[:i]).whose(offer.series, text[i+1:])
		}
	}
	matches := map[offer]bool{}
	for _, o := range append(found, inFile...) {
		matches[o] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(o offer) bool { return !matches[o] })
}

// chooser turns the user's choices into picks.
type chooser struct {
	offered  offers
	topology *lang.Topology
	picks    []*pick
	warnings []string
}

func (c *chooser) take(m Measure, worker string, o offer) {
	c.picks = append(c.picks, &pick{SeriesUse: SeriesUse{Measure: m, Worker: worker, File: o.name, Series: o.series()}, offer: o})
}

func (c *chooser) choose(choice SeriesChoice) error {
	m, text, workers := choice.Measure, choice.Text, workerNames(c.topology)
	if _, known := measureColumns[m]; !known {
		return errors.New("there is no such measure")
	}
	if !m.isOfWorker() && slices.ContainsFunc(c.picks, func(p *pick) bool { return p.Measure == m }) {
		return errors.New("a topology has only one; have the dashboard combine the series")
	}
	var worker string
	if i := slices.IndexFunc(workers, func(w string) bool { return strings.HasPrefix(text, w+"=") }); i >= 0 && m.isOfWorker() {
		worker, text, workers = workers[i], text[len(workers[i])+1:], workers[i:i+1]
	}
	found := c.offered.find(text)
	if limit, ok := fixedLimit(text); ok && m == Limit && (len(found) == 0 || found[0].series() != text) {
		for _, worker := range workers {
			c.picks = append(c.picks, &pick{SeriesUse: SeriesUse{Measure: m, Worker: worker, Series: text}, fixed: limit})
		}
		return nil
	}
	switch name, _, assigns := strings.Cut(text, "="); {
	case len(found) == 0 && m.isOfWorker() && worker == "" && assigns && !strings.ContainsAny(name, "{("):
		return unknownName(fmt.Sprintf("topology %q", c.topology.Name), "worker", name, workers)
	case len(found) == 0 || text == "":
		return fmt.Errorf("no series is called that; there are:%s", c.offered.list())
	case m.isOfWorker() && worker == "" && (len(workers) != 1 || len(found) > 1):
		return c.shareOut(m, found)
	case len(found) > 1:
		return fmt.Errorf("%d series match; give more of the name of one:%s", len(found), found.list())
	case m.isOfWorker():
		worker = workers[0]
	}
	c.take(m, worker, found[0])
	return nil
}

// fixedLimit reads a limit that never changed, in millicores. None is infinite.
func fixedLimit(text string) (float64, bool) {
	if text == record.NoLimit.String() {
		return math.Inf(1), true
	}
	// A bare 500 would be cores, and could be a part of a name.
	limit, err := lang.ParseCPU(text)
	return float64(limit), err == nil && limit > 0 && strings.HasSuffix(text, "m")
}

// shareOut gives each series to the worker that it names.
func (c *chooser) shareOut(m Measure, found offers) error {
	owners := ownersOf(c.topology)
	taken := map[string]offer{}
	var skipped offers
	for _, o := range found {
		named := owners.namedIn(o.series())
		if len(named) == 0 {
			skipped = append(skipped, o)
			continue
		}
		if len(named) > 1 {
			return fmt.Errorf("series %s names both %s and %s; give -%s WORKER=SERIES for each worker", table.Quote(o.String()), named[0], named[1], m)
		}
		if other, twice := taken[named[0]]; twice {
			return fmt.Errorf("several series name worker %s; give -%s %s=SERIES with one, or once for each if they are its replicas:%s",
				named[0], m, named[0], offers{other, o}.list())
		}
		taken[named[0]] = o
		c.take(m, named[0], o)
	}
	if len(taken) == 0 {
		return fmt.Errorf("no series that matches names a worker of topology %q; give -%s WORKER=SERIES for each worker:%s", c.topology.Name, m, found.list())
	}
	if len(skipped) > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("-%s left out what names no worker: %d of %d series, first %s", m, len(skipped), len(found), table.Quote(skipped[0].String())))
	}
	return nil
}

// owners finds workers by the words of their names, or of their targets'.
type owners struct {
	byWords   map[string][]string
	mostWords int
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func ownersOf(topology *lang.Topology) owners {
	o := owners{byWords: map[string][]string{}}
	for _, w := range topology.Workers {
		target := w.Target.Name[strings.LastIndexByte(w.Target.Name, '/')+1:]
		for _, words := range [][]string{wordsOf(w.ID.Worker), wordsOf(target)} {
			if key := strings.Join(words, " "); key != "" && !slices.Contains(o.byWords[key], w.ID.Worker) {
				o.byWords[key], o.mostWords = append(o.byWords[key], w.ID.Worker), max(o.mostWords, len(words))
			}
		}
	}
	return o
}

// labelKey is the name of a label, which says nothing of whose series it is.
var labelKey = regexp.MustCompile(`\w+=`)

// namedIn gives the workers that a series names. In parse-json, parse is not named too.
func (o owners) namedIn(series string) (workers []string) {
	words := wordsOf(labelKey.ReplaceAllString(series, " "))
	for i := 0; i < len(words); i++ {
		for n := min(o.mostWords, len(words)-i); n > 0; n-- {
			if named := o.byWords[strings.Join(words[i:i+n], " ")]; named != nil {
				workers, i = append(workers, named...), i+n-1
				break
			}
		}
	}
	slices.Sort(workers)
	return slices.Compact(workers)
}
