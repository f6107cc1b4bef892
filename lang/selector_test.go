package lang_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vrebalance/vrb/lang"
)

func FuzzParseSelector(f *testing.F) {
	labels := map[string]string{"stage": "publish", "odd": `a.b,"c"}`}
	label := func(name string) string { return labels[name] }
	for text, want := range map[string]bool{
		`x`: true, `a:b { }`: true, `x{stage="publish"}`: true, `x{stage="pub"}`: false, `x{stage="p.blish"}`: false,
		`x{stage=~"pub"}`: false, `x{stage=~"pub.*|y",}`: true, `x{stage!~"p.*"}`: false, `x{stage!="y", none=""}`: true,
		`x{none!=""}`: false, `x{odd='a.b,"c"}'}`: true, "x{stage=~`\\w+`}": true, `x{odd="a.b,\"c\"}"}`: true,
	} {
		f.Add(text)
		if s, err := lang.ParseSelector(text); err != nil || s.Matches(label) != want {
			f.Errorf("%s: got error %v, want a match to be %t", text, err, want)
		}
	}
	for _, text := range []string{"", "{a='b'}", "x{", "x{a}", "x{a=b}", `x{a="b" c="d"}`, `x{a=~"a)|(b"}`, `x{a="\d"}`, "x[5m]", "sum(x)", "x{,}"} {
		f.Add(text)
		if _, err := lang.ParseSelector(text); err == nil {
			f.Errorf("%s: want an error", text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Queries are built from a selector's parts, which must mean what the whole does.
		if s, err := lang.ParseSelector(text); err == nil {
			again, err := lang.ParseSelector(s.Name + "{" + strings.Join(s.Matchers(), ",") + "}")
			if err != nil || s.IsZero() || !slices.Equal(again.Matchers(), s.Matchers()) || again.Matches(label) != s.Matches(label) {
				t.Errorf("%q does not read back: %v", text, err)
			}
		}
		if utf8.ValidString(text) {
			checkPicksOnly(t, text)
		}
	})
}

func checkPicksOnly(t *testing.T, value string) {
	equal, unequal := selector(t, "x{a="+strconv.Quote(value)+"}"), selector(t, "x{a!="+strconv.Quote(value)+"}")
	for _, other := range []string{value, value + "\n", "x" + value, strings.ToUpper(value), ""} {
		label := func(string) string { return other }
		if equal.Matches(label) != (other == value) || unequal.Matches(label) == (other == value) {
			t.Errorf("%s or %s is wrong about %q", equal, unequal, other)
		}
	}
}
