package state

import (
	"strings"
	"testing"

	"github.com/vrebalance/vrb/state/record"
)

var loan = record.Lending{Headroom: 1.25, Lent: 80.5, Stalled: 0.02, Trough: 120, Peak: 610.25}

func lentTo(lending record.Lending) record.Observation {
	o := observed("etl", minute(1), 1667, "parse", "publish")
	o.Workers[0].Lending = record.Some(lending)
	return o
}

func TestLendingSurvivesTheStateAndACSV(t *testing.T) {
	for _, lending := range []record.Lending{loan, {}} {
		s, want := inMemory(t), []record.Observation{lentTo(lending)}
		check(s.Record(ctx, want...))
		equal(t, all(s), want)
		equal(t, must(readCSV(exported(s))).Observations, want)
	}
}

func TestASupplementKeepsLending(t *testing.T) {
	s := inMemory(t)
	check(s.Record(ctx, lentTo(loan)))
	check(s.Supplement(ctx, minutes("etl", 1, 1, "parse"), 14*day))
	equal(t, all(s)[0].Workers[0].Lending, record.Some(loan))
}

func TestLendingCells(t *testing.T) {
	read := func(cells string) (CSV, error) {
		return readCSV("lent_m,stalled_ratio,trough_m,peak_m,headroom," + header + cells + "," + goodRow)
	}
	equal(t, must(read("80.5m,2%,0.12 cores,610.25,1.25")).Observations[0].Workers[0].Lending, record.Some(loan))
	rejected := must(read("80,NaN,120,610,1.25"))
	equal(t, rejected.Observations[0].Workers[0].Lending.Known, false)
	equal(t, rejected.Rejected, 1)
	for cells, want := range map[string]string{
		"-1,0,120,610,1.25": "lent_m|is negative",
		"80,2,120,610,1.25": "stalled_ratio|is above 1",
		"80,0,620,610,1.25": "peak_m|is below trough_m",
		"80,0,120,610,much": "headroom|much",
		"80,0,,610,1.25":    "trough_m|or none",
	} {
		_, err := read(cells)
		wantError(t, err, strings.Split("line 2, column "+want, "|")...)
	}
}
