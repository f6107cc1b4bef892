package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Units maps each suffix that a number may have, in lower case and with no space, to its factor.
type Units map[string]float64

// Durations are the units of time, as multiples of one.
func Durations(one time.Duration) Units {
	units := Units{}
	for length, names := range map[time.Duration]string{
		time.Nanosecond: "ns", time.Microsecond: "us µs μs", time.Millisecond: "ms msec millis milliseconds",
		time.Second: "s sec secs second seconds", time.Minute: "min mins minute minutes", time.Hour: "h hour hours",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = float64(length) / float64(one)
		}
	}
	return units
}

// Rates are the units of events in a time, Grafana's among them, as multiples of one a second.
func Rates() Units {
	units := Units{"ops": 1, "rps": 1, "reqps": 1, "qps": 1, "eps": 1, "mps": 1, "opm": 1.0 / 60}
	for _, event := range []string{"", "c", "ops", "req", "requests", "rd", "wr", "io", "evt", "events", "msg", "messages", "rec", "records", "rows"} {
		for per, seconds := range map[string]float64{"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600} {
			units[event+"/"+per] = 1 / seconds
		}
	}
	return units
}

// With returns the units and some more.
func (u Units) With(more Units) Units {
	all := maps.Clone(u)
	maps.Copy(all, more)
	return all
}

// Factor looks a unit up, however it is spelt.
func (u Units) Factor(unit string) (factor float64, ok bool) {
	factor, ok = u[strings.ToLower(strings.ReplaceAll(unit, " ", ""))]
	return factor, ok
}

// String lists the shortest.
func (u Units) String() string {
	const shown = 9
	names := slices.SortedFunc(maps.Keys(u), func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return strings.Join(names[:min(len(names), shown)], ", ")
}

var (
	// multiple is how Grafana shortens a number: 1.2 K, 3.4 Mil, 1.2K req/s.
	multiple  = regexp.MustCompile(`^(K|k|Mil|M|Bil|B)(?:\pZ+(.+)|(/.+))?$`)
	multiples = map[string]float64{"K": 1e3, "k": 1e3, "M": 1e6, "Mil": 1e6, "B": 1e9, "Bil": 1e9}
)

// apply scales a value by what follows it. It is bare if that names no unit.
func (u Units) apply(cell string, value float64, suffix string) (_ float64, bare bool, _ error) {
	if suffix == "" {
		return value, true, nil
	}
	if len(u) == 0 {
		return 0, false, notANumber(cell)
	}
	if factor, ok := u.Factor(suffix); ok {
		return Scale(value, factor), false, nil
	}
	if parts := multiple.FindStringSubmatch(suffix); parts != nil {
		unit := parts[2] + parts[3]
		if factor, ok := u.Factor(unit); ok || unit == "" {
			return Scale(value, multiples[parts[1]]*cmp.Or(factor, 1)), unit == "", nil
		}
	}
	return 0, false, fmt.Errorf("%w, alone or with a unit such as %s", notANumber(cell), u)
}

// Scale multiplies, and drops the binary error of the product.
func Scale(value, factor float64) float64 {
	if factor == 1 || math.IsInf(value, 0) {
		return value
	}
	product, _ := strconv.ParseFloat(strconv.FormatFloat(value*factor, 'g', 15, 64), 64)
	return product
}
