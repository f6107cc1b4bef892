package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestRoundsAlternateAndShareASeed(t *testing.T) {
	o, err := parseOptions(strings.Fields("-scenario crowded -peer vrb,use-0.6 -seed 7"))
	var got []string
	for _, each := range o.trials() {
		got = append(got, fmt.Sprint(each, ":", each.seed))
	}
	if want := "[crowded-vrb-1:7 crowded-use-0.6-1:7 crowded-use-0.6-2:8 crowded-vrb-2:8]"; fmt.Sprint(got) != want || err != nil {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func TestOnlyTheStandardLoadIsFitForThePage(t *testing.T) {
	for args, want := range map[string]bool{"-scenario quiet -v": true, "-peer vrb": false, "-rate 500 -v": false} {
		if o, err := parseOptions(strings.Fields(args)); o.standard != want || err != nil {
			t.Errorf("%s: got %t, %v", args, o.standard, err)
		}
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for _, args := range []string{"-scenario night", "-scenario day,day", "-length 1500ms", "-cost 1ms,0s", "-pause 5s", "-weight 0", "steps"} {
		if _, err := parseOptions(strings.Fields(args)); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}
