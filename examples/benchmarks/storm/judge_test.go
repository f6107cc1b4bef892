package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/state/record/trace"
)

func TestAMessageCountsInTheIntervalInWhichItWasDone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "etl.ledger")
	ledger := "0 9999\n" + // before the turn
		strings.Repeat("10000 10200\n", 19) + "10000 10201\n" + // one in twenty is late
		"10500 12000\n" +
		"12900 13000\n" + // after it
		"12000 12"
	if err := os.WriteFile(path, []byte(ledger), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := readLedger(path, time.UnixMilli(10000), time.Second, 3)
	if want := []tally{{20, 1}, {0, 0}, {1, 1}}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v and %v, want %v", got, err, want)
	}
	if missed := []bool{got[0].missed(), got[1].missed(), got[2].missed()}; !slices.Equal(missed, []bool{false, true, true}) {
		t.Errorf("missed: %v", missed)
	}
}

func TestASlotIsChargedTheLargerOfLimitAndUse(t *testing.T) {
	for name, test := range map[string]struct {
		readings []reading
		want     millicores
	}{
		"its mean limit": {[]reading{{200, 0, true}, {600, time.Second / 4, true}}, 400},
		"its use":        {[]reading{{200, 0, true}, {200, time.Second / 4, true}}, 250},
		"the machine":    {[]reading{{unlimited, 0, true}, {unlimited, 0, true}}, wholeMachine()},
		"nothing":        {[]reading{{400, 0, false}, {400, time.Second / 100, false}}, 0},
	} {
		if got, _ := charge(test.readings, time.Second); got != test.want {
			t.Errorf("got %gm, want %s, which is %gm", got, name, test.want)
		}
	}
}

func TestATraceIsStretchedAndScaledToThePeak(t *testing.T) {
	got := shaped([]trace.Point{{Value: 10}, {Value: 0}, {Value: 40}}, 1000, 6)
	if want := (load{250, 250, 1, 1, 1000, 1000}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheRestartingPeerGoesLast(t *testing.T) {
	o, err := parseOptions([]string{"-peers", "rebalance,bo"})
	if err != nil || len(o.peers) != 2 || o.peers[1].name != "rebalance" {
		t.Errorf("got %v and %v", o.peers, err)
	}
	if _, err := parseOptions([]string{"-peers", "vpa"}); err == nil || !strings.Contains(err.Error(), "hill-50m") {
		t.Errorf("got the error %v", err)
	}
}
