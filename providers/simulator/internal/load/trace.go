package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record/trace"
)

// points are those of a trace. It starts again one period after the last.
type points []trace.Point

func traced(l lang.Load) (profile Profile, peak float64, err error) {
	read, err := trace.ReadFile(l.File, trace.Options{Series: l.Series, Dialect: l.Dialect, InBlock: true})
	if err != nil {
		return nil, 0, err
	}
	points := points(read.Points)
	unit := points.percentile(cmp.Or(l.Peak, 100))
	if unit == 0 {
		return nil, 0, fmt.Errorf("load trace %s is 0 at its %s: raise peak_percentile", l.File, l.Peak)
	}
	for i := range points {
		points[i].Value = min(points[i].Value/unit, cmp.Or(l.Clip, math.Inf(1)))
	}
	return points.profile(l.Period, l.Interpolate), points.percentile(100), nil
}

// percentile is by nearest rank.
func (t points) percentile(p lang.Percentile) float64 {
	values := make([]float64, len(t))
	for i, point := range t {
		values[i] = point.Value
	}
	slices.Sort(values)
	return values[int(math.Ceil(float64(p)*float64(len(values))/100))-1]
}

func (t points) profile(period time.Duration, interpolate bool) Profile {
	length := t[len(t)-1].At + 1
	cycle := append(slices.Clone(t), trace.Point{At: length, Value: t[0].Value})
	return func(at time.Duration) float64 {
		periods := float64(at / period)
		if interpolate {
			periods = float64(at) / float64(period)
		}
		return cycle.valueAt(math.Mod(periods, length))
	}
}

func (t points) valueAt(at float64) float64 {
	next := sort.Search(len(t)-1, func(i int) bool { return t[i].At > at })
	from, to := t[next-1], t[next]
	return from.Value + (to.Value-from.Value)*(at-from.At)/(to.At-from.At)
}
