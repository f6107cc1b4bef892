package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// slo is on the 95th percentile, as in the paper and in what init writes.
const slo = 200 * time.Millisecond

// tally counts the messages that were done in one interval.
type tally struct{ messages, late int }

// missed is a p95 above the SLO, or no message at all, since the load never rests.
func (t tally) missed() bool { return t.messages == 0 || 20*t.late > t.messages }

// readLedger sorts a spout's lines "DUE DONE" into the intervals of a turn.
func readLedger(path string, start time.Time, interval time.Duration, intervals int) ([]tally, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tallies, lines := make([]tally, intervals), bufio.NewReader(file)
	for {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) { // a line with no end is still being written
			return tallies, nil
		} else if err != nil {
			return nil, err
		}
		var due, done int64
		if _, err := fmt.Sscan(line, &due, &done); err != nil {
			return nil, fmt.Errorf("%s has the line %q: %w", path, line, err)
		}
		since := time.UnixMilli(done).Sub(start)
		if i := int(since / interval); since >= 0 && i < intervals {
			tallies[i].messages++
			if done-due > slo.Milliseconds() {
				tallies[i].late++
			}
		}
	}
}
