package view

import (
	"testing"
	"time"
)

func TestTimesReadAsPeopleSayThem(t *testing.T) {
	for length, want := range map[time.Duration][2]string{
		90 * time.Second:             {"1m30s", "1m30s ago"},
		90*time.Minute + time.Second: {"1h30m1s", "1h30m ago"},
		day:                          {"24h", "24h ago"},
		7 * day:                      {"7d", "7 days ago"},
		8600 * time.Hour:             {"358d8h", "358 days ago"},
	} {
		if got := [2]string{Duration(length), ago(length)}; got != want {
			t.Errorf("%v gives %q, want %q", length, got, want)
		}
	}
}
