package lag

import (
	"slices"
	"sort"
	"time"
)

// Sample is a counter at one moment.
type Sample struct {
	At    time.Time
	Count float64
}

// curve is a counter's samples, which never fall. Between two of them it is
// taken to have risen evenly.
type curve []Sample

func (c curve) last() Sample { return c[len(c)-1] }

// index is that of the newest sample up to a time, or else of the first.
func (c curve) index(t time.Time) int {
	return max(sort.Search(len(c), func(i int) bool { return c[i].At.After(t) })-1, 0)
}

func (c curve) upTo(t time.Time) Sample { return c[c.index(t)] }

// firstWith is the index of the first sample that has a count, or the length if none has.
func (c curve) firstWith(count float64) int {
	return sort.Search(len(c), func(i int) bool { return c[i].Count >= count })
}

// at is the count at a time. Outside the samples it is that of the nearest.
func (c curve) at(t time.Time) float64 {
	i := c.index(t)
	if i == len(c)-1 || t.Before(c[i].At) {
		return c[i].Count
	}
	return c[i].Count + (c[i+1].Count-c[i].Count)*float64(t.Sub(c[i].At))/float64(c[i+1].At.Sub(c[i].At))
}

// reached is when the counter came to a count. One that trails the truth, as a
// committed offset does, jumps by what was done since it last moved, so its
// rise is spread over as long as it may trail.
func (c curve) reached(count float64, trail time.Duration) time.Time {
	i := c.firstWith(count)
	if i == 0 || i == len(c) {
		return c[min(i, len(c)-1)].At
	}
	from, to := c[i-1], c[i]
	rise := to.At.Sub(from.At)
	if trail > rise {
		rise = min(trail, to.At.Sub(c[c.firstWith(from.Count)].At))
	}
	return to.At.Add(-time.Duration(float64(rise) * (to.Count - count) / (to.Count - from.Count)))
}

// gaps sums the times with no sample that are longer than tolerated, within an
// interval, and gives the longest.
func (c curve) gaps(from, to time.Time, tolerated time.Duration) (total, longest time.Duration) {
	previous := from
	note := func(next time.Time) {
		gap := next.Sub(previous)
		if longest = max(longest, gap); gap > tolerated {
			total += min(gap, next.Sub(from))
		}
		previous = next
	}
	for _, s := range c[c.index(from):] {
		note(s.At)
	}
	note(to)
	return total, longest
}

// mostKept bounds the samples that a backlog keeps alive.
const mostKept = 2048

// since drops the samples before an index. Of too many it thins the older half,
// whose events have waited so long that a few polls more or less do not matter.
func (c curve) since(first int) curve {
	c = slices.Delete(c, 0, first)
	for len(c) > mostKept {
		quarter := len(c) / 4
		for i := range quarter {
			c[i] = c[2*i]
		}
		c = slices.Delete(c, quarter, 2*quarter)
	}
	return c
}
