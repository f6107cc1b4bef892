package main

import (
	"fmt"
	"strings"
	"time"
)

func (t turn) row(title string, interval time.Duration) []string {
	cells := []string{title}
	for i := range topologies {
		cells = append(cells, fmt.Sprintf("%d of %d", t.misses(i), len(t)))
	}
	all := t.total()
	perSecond := float64(all.messages) / (float64(len(t)*len(topologies)) * interval.Seconds())
	allowed, used := t.meanCPU()
	return append(cells, all.lateShare(), fmt.Sprintf("%.0f", perSecond), fmt.Sprintf("%.0fm", allowed), fmt.Sprintf("%.0fm", used))
}

// story has a line for each interval.
func (t turn) story(l load) string {
	var text strings.Builder
	for i, s := range t {
		fmt.Fprintf(&text, "%d/s: %.0fm used of %.0fm", l[i], s.used, s.allowed)
		for j, each := range s.tallies {
			fmt.Fprintf(&text, "; %s %s late of %d", topologies[j], each.lateShare(), each.messages)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (t tally) lateShare() string {
	return fmt.Sprintf("%.1f%%", 100*float64(t.late)/float64(max(1, t.messages)))
}
