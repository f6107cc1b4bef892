package trace

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/vrebalance/vrb/lang"
)

func readText(text string, options Options) (Trace, error) {
	return read(strings.NewReader(text), options)
}

func utf16(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

// forms each hold 950.5 and 1200, a step of nothing, and then 30.
var forms = []string{
	"950.5\n1200\nNaN\n30\n",
	"\ufeffrate\r\n950.5\r\n\r\n1200\r\n\"\"\r\n30",
	"null\n950,5\n1200\n#N/A\n30\n",
	"Load of March\n\nrate\n950,5\n1.200\n-\n30\n",
	"\"950.5\"\n\"1,200\"\nn/a\n\"30\"\n",
	"950.5;\n1200;\nNaN;\n30;\n",
	"1,950.5\n2,1200\n4,30\n",
	"0,\n1,950.5\n2,1200\n4,30\n",
	"t;v\r1;950,5\r2;1200\r4;30,00\r",
	"0,5\t950,5\n1\t1 200\n2\t30\n",
	"t,v,\n1,950.5,\n2,1200,\n4,30,\n,,\n",
	",value\n0,950.5\n1,1200\n3,30\n",
	"timestamp,\n-1,950.5\n0,1200\n2,30\n",
	"\"t,v\"\n\"1,950.5\"\n\"2,1200\"\n\"4,30\"\n",
	"# time,load\n# a note\n0 s,950.5\n60 s,1200\n3 min,30\n",
	"VALUE,Minute\n30,4\n950.5,1\n1200,2\n",
	"x,time\n1,950.5\n2,1200\n4,30\n",
	"950.5\t\n1200\t\nNaN\t\n30\t\n",
	"rate,note\n950.5,checked\n1200,\nNaN,down\n30,\n",
	"rate\n950,5 req/s\n1,2K req/s\nNaN\n3,0E+01\n",
	"when,v\n3,\n4,30\n1,950.5\n2,1200\n",
	"sep=:\nt:v\n1:950.5\n2:1200\n4:30\n",
	utf16("Time\tValue\r\n2026-01-31 23:59\t950.5\r\n2026-02-01 00:00\t1200\r\n2026-02-01 00:02\t30\r\n"),
	"Exported,2026-02-01\nRows,3\n\n,Timestamp,Value,Note\n0,1769903940,950.5,\n1,1769904000,1200,peak\n2,1769904120,30,\n",
	"950.5,1769903940000\n1200,1769904000000\n30,1769904120000\n",
	"2026-01-31,950.5\n2026-02-01,1200\n2026-02-03,30\n",
	"20260131,950.5\n20260201,1200\n20260203,30\n",
	"20260131235900,950.5\n20260201000000,1200\n20260201000200,30\n",
	"46053.9993056,950.5\n46054,1200\n46054.0013889,30\n",
	"Datum;Wert\n31.01.2026 23:59;950,5\n01.02.2026 00:00;1.200\n01.02.2026 00:02;30\n",
	"Date,Time,Load\n1/31/2026,11:59 PM,950.5\n2/1/2026,12:00 AM,1200\n2/1/2026,12:02 AM,30\n",
	"2026-03-01T00:00:00Z,950.5\n2026-03-01T02:00:00+01:00,1200\n2026-03-01T02:00:00Z,\n2026-03-01T03:00:00Z,30\n",
	"\ufeffsep=,\r\n\"Time\",\"in {job=\"\"etl\"\"}\"\r\n2026-01-01 00:00:00.000,\r\n2026-01-01 00:00:00.100,950.5 req/s\r\n" +
		"2026-01-01 00:00:00.200,1.20K req/s\r\n2026-01-01 00:00:00.400,1.8K req/m\r\n",
	"Time,200\n1769903940,950.5\n1769904000,1.2 K\n1769904120,30\n1769904120,30\n",
	"\"Series\";\"Time\";\"Value\"\n\"in\";\"2026-01-01T00:00:00+02:00\";950.5\n\"in\";\"2026-01-01T00:01:00+02:00\";1200\n" +
		"\"in\";\"2026-01-01T00:02:00+02:00\";null\n\"in\";\"2026-01-01T00:03:00+02:00\";30",
}

var formsPoints = []Point{{0, 950.5}, {1, 1200}, {3, 30}}

func expect(t *testing.T, text string, options Options, want []Point, warnings ...string) {
	t.Helper()
	got, err := readText(text, options)
	if err != nil {
		t.Errorf("%q: %v", text, err)
		return
	}
	if diff := cmp.Diff(want, got.Points); diff != "" {
		t.Errorf("%q: %s", text, diff)
	}
	if !slices.EqualFunc(got.Warnings, warnings, strings.Contains) {
		t.Errorf("%q warned %q, want %q", text, got.Warnings, warnings)
	}
}

func TestEveryFormGivesTheSamePoints(t *testing.T) {
	for _, text := range forms {
		expect(t, text, Options{}, formsPoints)
	}
}

func TestOptionsSettleWhatIsOpen(t *testing.T) {
	dialect := func(d lang.Dialect) Options { return Options{Dialect: d} }
	for _, test := range []struct {
		text    string
		options Options
		advice  string
	}{
		{"Time,in,in total\n1,950.5,1\n2,1200,1\n4,30,1\n", Options{Series: "in"}, "line 1: there are 2 series; give -series NAME with all or a part of one of these:\n  in\n  in total"},
		{"Series;Time;Value\na;1;1\nEvents in;4;30\nEvents in;1;950.5\na;2;1\nEvents in;2;1200\n", Options{Series: "events"}, "give -series"},
		{"time,host,v\n1,a,950.5\n1,b,7\n2,a,1200\n2,b,7\n4,a,30\n", Options{Series: "a"}, "give -series"},
		{"a,b\n7,950.5\n3,1200\n9,\n1,30\n", Options{Series: "b"}, "if one is the time, give -time-column"},
		{"from,to,v\n2026-01-01,2026-01-02,950.5\n2026-01-02,2026-01-03,1200\n2026-01-03,2026-01-05,30\n", dialect(lang.Dialect{TimeColumn: "To"}), `line 1: column "from" or "to" could hold the time; give -time-column`},
		{"01/03/2026,950.5\n02/03/2026,1200\n04/03/2026,30\n", dialect(lang.Dialect{DateOrder: lang.DayFirst}), `line 1: "01/03/2026" could have the day or the month first`},
		{"950,5\n1200,0\nNaN\n30,0\n", dialect(lang.Dialect{Decimal: lang.DecimalComma}), `line 1: in "950,5" the comma may split a timestamp from a value`},
	} {
		if _, err := readText(test.text, Options{}); err == nil || !strings.Contains(err.Error(), test.advice) {
			t.Errorf("%q gave %v, want %q", test.text, err, test.advice)
		}
		expect(t, test.text, test.options, formsPoints)
	}
}

func TestCommasThatGroupThousands(t *testing.T) {
	expect(t, "1,200\n2,400\n", Options{Dialect: lang.Dialect{Decimal: lang.DecimalPoint}}, []Point{{0, 1200}, {1, 2400}})
	expect(t, "1,20\n2,400\n", Options{}, []Point{{0, 20}, {1, 400}})
}

func TestWhatWasAssumedIsSaid(t *testing.T) {
	expect(t, "t;v\n1;950\n2;1.200\n", Options{}, []Point{{0, 950}, {1, 1.2}}, `line 3: "1.200" was read with a decimal point; if the point sets off thousands, give -decimal comma`)
	expect(t, "t,v\n1,10\n1,\n2,5\n1,20\n", Options{}, []Point{{0, 15}, {1, 5}}, "such as lines 2 and 5, count as their mean")
}

var mistakes = map[string]string{
	"":                                "the file is empty",
	"hello\n":                         "no row of numbers",
	"1\n\nmany\n":                     `line 3: "many" is not a number`,
	"1O\n20\n":                        `line 1: "1O" is not a number`,
	"1\n#DIV/0!\n2\n":                 `line 2: "#DIV/0!" is not a number`,
	"rate\nabout 5\n2\n":              `line 2: "about 5" is not a number`,
	"#REF!\n2\n":                      `line 1: "#REF!" is not a number`,
	"1\n-2\n":                         `line 2: "-2" is not a number of 0 or more`,
	"1\nInf\n":                        `line 2: "Inf" is not a number of 0 or more`,
	"t,v\n1,1\nnoon,2\n":              `line 3: "noon" is not a timestamp`,
	"noon,1\n2,2\n3,3\n":              `line 1: "noon" is not a timestamp`,
	"t,v\n1,1\n,2\n":                  `line 3: "" is not a timestamp`,
	"t,v\n10:00,1\n10:01,2\n":         `line 2: "10:00" is not a date`,
	"t,v\n1,10,5\n":                   "line 2, column 3: the row has 3 cells",
	"1,200\n2,400\n":                  "or group thousands",
	"1,10\n2,20\n3\n":                 "the comma may split",
	"t,v\n1,\n":                       "no value above 0",
	"0\n0\n":                          "no value above 0",
	"t,v\n0,1\n1e-300,1\n1e300,1\n":   "too far apart",
	"t,v\n-1e308,1\n1e308,1\n":        "too far apart",
	"t,v\n1,5 kB/s\n2,\"1\n3,4\n":     "line 3",
	"time,a\n2026-01-01,1\nTotal,1\n": `line 3: "Total" is not a date`,
}

func TestWhatIsWrongIsNamed(t *testing.T) {
	for text, want := range mistakes {
		if _, err := readText(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	if _, err := ReadFile(t.TempDir(), Options{}); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a directory gave %v", err)
	}
}

// FuzzRead checks that what is accepted can be simulated, and that it is read
// the same with other line ends and once it is written out plainly.
func FuzzRead(f *testing.F) {
	for _, text := range forms {
		f.Add(text, "", false)
	}
	for text := range mistakes {
		f.Add(text, "v", true)
	}
	f.Fuzz(func(t *testing.T, text, series string, german bool) {
		options := Options{Series: series}
		if german {
			options.Dialect = lang.Dialect{Zone: "Europe/Berlin", DateOrder: lang.DayFirst, Decimal: lang.DecimalComma}
		}
		got, err := readText(text, options)
		if err != nil {
			return
		}
		plain, last := "t,v\n", math.Inf(-1)
		for _, p := range got.Points {
			if !(p.At > last && p.At < mostSteps && p.Value >= 0 && p.Value <= math.MaxFloat64) || got.Points[0].At != 0 {
				t.Fatalf("%v is among %v", p, got.Points)
			}
			plain, last = plain+fmt.Sprintf("%g,%g\n", p.At, p.Value), p.At
		}
		again, err := readText(plain, Options{})
		if err != nil || !slices.EqualFunc(got.Points, again.Points, func(a, b Point) bool { return a.Value == b.Value }) {
			t.Fatalf("%q gave %v, %v", plain, again, err)
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00") {
			if windows, err := readText(strings.ReplaceAll(text, "\n", "\r\n"), options); err != nil || !cmp.Equal(windows, got) {
				t.Fatalf("with CRLF it gave %v, %v, and not %v", windows, err, got)
			}
		}
	})
}
