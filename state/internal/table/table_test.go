package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/vrebalance/vrb/lang"
)

func read(text string) (*Table, error) {
	decoded, err := new(Reader).Read(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return decoded.Table([]string{"name", "the_value"})
}

func rowsOf(table *Table) (rows []Row) {
	for row := range table.Rows() {
		rows = append(rows, Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
	}
	return rows
}

func TestLayouts(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String("name\tthe_value\r\né\t1\r\n")
		return text
	}
	for text, line := range map[string]int{
		"name,the_value\né,1":                                  2,
		"\ufeffName;The Value\r\n\"é\"; 1 \r\n":                2,
		"name|the_value\ré|1\r":                                2,
		"```csv\nname,the_value\né,1\n```\n":                   3,
		"sep=:\nname:the_value\né:1\n":                         3,
		"A 5\" title, by name\n,\nname,the_value,\n,,\né,1,\n": 5,
		"name,the_value\n# a note\nname,the_value\né,1\n":      4,
		"\"name,the_value\"\n\"\"\"é\"\",1\"\n":                2,
		"name,the_value\n\n\n\"é\" , \"1\" \n":                 4,
		utf16(unicode.LittleEndian, unicode.UseBOM):            2,
		utf16(unicode.BigEndian, unicode.UseBOM):               2,
	} {
		table, err := read(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff([]Row{{Line: line, Cells: []string{"é", "1"}}}, rowsOf(table)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestWhatIsNoTable(t *testing.T) {
	for text, want := range map[string]string{
		"\r\n":                            "empty",
		"a,1\n":                           "no header",
		"name,the_value\n\xe9,1":          "CSV UTF-8",
		"PK\x03\x04\x14\x00":              "save it as CSV",
		"abc\x00":                         "not text",
		"title\nname,the_value\n\"a,1\nb": "line 3",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// columnOf makes a table whose first column has cells that are split by "|".
func columnOf(t *testing.T, cells string, dialect lang.Dialect) (*Table, []Row) {
	t.Helper()
	reader := Reader{Settings: Settings{Dialect: dialect}}
	text, err := reader.Read(strings.NewReader("a;b\n" + strings.ReplaceAll(cells, "|", ";x\n") + ";x"))
	if err != nil {
		t.Fatal(err)
	}
	table, err := text.Table([]string{"a", "b"})
	if err != nil {
		t.Fatal(err)
	}
	return table, rowsOf(table)
}

func TestNumbers(t *testing.T) {
	const ambiguous, invalid = "give -decimal point or comma", "not a number"
	// The first cell is read, and the others are its evidence.
	for cells, want := range map[string]string{
		"1.5": "1.5", "1,5": "1.5", ".5": "0.5", "0,125": "0.125", "1,5E+03": "1500", "−2": "-2", "1234.567": "1234.567",
		"1,234.5": "1234.5", "1.234,5": "1234.5", "1\u202f234,567": "1234.567", "1'234.5": "1234.5", "1.234.567": "1.234567e+06", "1,23,456": "123456",
		"1,667|0.5": "1667", "1,667|0,5": "1.667", "1.667|0,5": "1667", "1.667|0.5": "1.667", "0.0412 s": "41.2", "nan": "NaN",
		"1.20 K": "1200", "3.4 Mil": "3.4e+06", "2K s": "2e+06",
		"1,667": ambiguous, "1.667|12": ambiguous, "1.667|0.5|0,5": ambiguous,
		"1.2.3": invalid, "1,2,3": invalid, "1,23.4": invalid, "1 2": invalid, "0x10": invalid, "5 kg": invalid, ".": invalid, "<5": invalid, "5 Ks": invalid,
	} {
		table, rows := columnOf(t, cells, lang.Dialect{})
		value, err := table.Numbers([]int{0}).Read(rows[0].Cells[0], Units{"s": 1000})
		if err == nil && fmt.Sprint(value) != want || err != nil && (want != ambiguous && want != invalid || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, %v; want %s", cells, value, err, want)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, time.March, 4, 13, 1, 0, 0, time.UTC)
	for cells, wantZoned := range map[string]bool{
		"2026-03-04T14:01:00+01:00": true, "2026-03-04 13:01:00 +0000 UTC": true, "2026-03-04 18:31+0530": true, "2026-03-04t13:01z": true,
		"2026-03-04 08:01:00-05": true, "Wed, 04 Mar 2026 13:01:00 GMT": true, "Wed Mar  4 13:01:00 UTC 2026": true, "4 March 2026 14:01 GMT+1": true,
		"20260304T130100Z": true, "1772629260": true, "1772629260000": true, "1772629260000000000": true,
		"2026-03-04 13:01:00.000": false, "2026/3/4 13:01": false, "04.03.2026 13:01": false, "March 4th, 2026 at 1:01 p.m.": false, "04-Mar-26 13:01": false,
		"3/4/26 1:01 PM|3/14/26 0:00": false, "04/03/2026 13:01|14/03/2026 00:00": false, "46085.5423611": false, "202603041301": false,
	} {
		table, rows := columnOf(t, cells, lang.Dialect{})
		got, zoned, err := table.Times(0).Read(rows[0])
		if err != nil || !got.Equal(want) || zoned != wantZoned {
			t.Errorf("%q: got %v, zoned %v, %v", cells, got, zoned, err)
		}
	}
}

func TestTimesThatAreNotGuessed(t *testing.T) {
	for cells, want := range map[string]string{
		"03/04/2026 13:01": "give -date-order dmy or mdy", "03/04/2026 13:01|13/04/2026 0:00|04/13/2026 0:00": "give -date-order dmy or mdy",
		"26-03-04 13:01": "year first or last", "2026-03-04": "time of day", "13:01": "not a date", "2026-02-30 13:01": "not a date",
		"2026-03-04 25:01": "not a date", "2026-03-04 13:01 CST": "give -timezone", "60": "not a date", "1.77263E+09": "not a date", "": "not a date",
	} {
		table, rows := columnOf(t, cells, lang.Dialect{})
		if got, _, err := table.Times(0).Read(rows[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", cells, got, err, want)
		}
	}
}

func TestADialectSettlesNumbers(t *testing.T) {
	for _, test := range []struct {
		cell string
		mark lang.DecimalMark
		want string
	}{
		{"1,667", lang.DecimalPoint, "1667"},
		{"1,667", lang.DecimalComma, "1.667"},
		{"1.667", lang.DecimalComma, "1667"},
		{"12", lang.DecimalComma, "12"},
		{"1.5", lang.DecimalComma, `"1.5" is not a number with a decimal comma`},
	} {
		table, _ := columnOf(t, test.cell, lang.Dialect{Decimal: test.mark})
		value, err := table.Numbers([]int{0}).Read(test.cell, nil)
		if got := fmt.Sprint(value); err == nil && got != test.want || err != nil && err.Error() != test.want {
			t.Errorf("%+v: got %v, %v", test, value, err)
		}
	}
}

func TestADialectSettlesTimes(t *testing.T) {
	berlin := lang.Dialect{Zone: "Europe/Berlin"}
	// Berlin's clocks went back from 03:00 to 02:00 on this night.
	night := func(clocks ...string) string { return "2026-10-25 " + strings.Join(clocks, "|2026-10-25 ") }
	for _, test := range []struct {
		cells   string
		dialect lang.Dialect
		want    string // each time in UTC, or a part of the first error
	}{
		{"03/04/26 10:00", lang.Dialect{DateOrder: lang.DayFirst}, "2026-04-03 10:00"},
		{"03.04.2026 10:00", lang.Dialect{DateOrder: lang.MonthFirst}, "2026-03-04 10:00"},
		{"26-03-04 10:00", lang.Dialect{DateOrder: lang.YearFirst}, "2026-03-04 10:00"},
		{"12/25/2026 10:00", lang.Dialect{DateOrder: lang.DayFirst}, "not a date in the order dmy"},
		{"2026-01-04 10:00|2026-07-04 10:00|2026-07-04T10:00Z", berlin, "2026-01-04 09:00|2026-07-04 08:00|2026-07-04 10:00"},
		{"2026-01-04 10:00", lang.Dialect{Zone: "-03:30"}, "2026-01-04 13:30"},
		{"Sun Oct 25 02:30:00 CEST 2026|Sun Oct 25 02:30:00 CET 2026", berlin, night("00:30", "01:30")},
		{"2026-07-04 10:00 CET", berlin, "give -timezone"},
		{"2026-03-29 02:30", berlin, "never came in Europe/Berlin"},
		{night("02:30"), berlin, "give -repeated-hour first or second"},
		{night("02:30"), lang.Dialect{Zone: berlin.Zone, RepeatedHour: lang.SecondPass}, night("01:30")},
		{night("01:59", "02:00", "02:30", "02:30", "02:00", "02:30", "03:00"), berlin, "2026-10-24 23:59|" + night("00:00", "00:30", "00:30", "01:00", "01:30", "02:00")},
		{night("03:00", "02:30", "02:00", "02:30", "02:00", "01:59"), berlin, night("02:00", "01:30", "01:00", "00:30", "00:00") + "|2026-10-24 23:59"},
		{night("01:59", "02:00", "02:00", "02:30", "02:30", "03:00"), berlin, "give -repeated-hour"}, // sorted as text
		{night("02:00", "02:30", "02:00", "02:30"), berlin, "give -repeated-hour"},                   // or two series
	} {
		table, rows := columnOf(t, test.cells, test.dialect)
		times := table.Times(0)
		var got []string
		var failure error
		for _, row := range rows {
			at, _, err := times.Read(row)
			got, failure = append(got, at.Format("2006-01-02 15:04")), errors.Join(failure, err)
		}
		if failure == nil && strings.Join(got, "|") != test.want || failure != nil && !strings.Contains(failure.Error(), test.want) {
			t.Errorf("%+v: got %v, %v", test, got, failure)
		}
	}
}

func TestEscapedTextIsNoFormulaAndReadsBack(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "|a": "'|a", "%a": "'%a", "＝1": "'＝1", "＋1": "'＋1", "－1": "'－1", "＠a": "'＠a",
		"\t=1": "'\t'=1", "\r=1": "'\r'=1", "\n=1": "'\n'=1", "\u3000=1": "'\u3000=1", "\u00a0=1": "'\u00a0=1", "'a": "''a",
		"a;=1": "a;'=1", `a;"=1`: `a;'"=1`, "a;'=1": "a;''=1", "a;'b": "a;'b", "a-b": "a-b", "": "",
	} {
		if got := Escape(text); got != want || Unescape(got) != text {
			t.Errorf("%q became %q and then %q, want %q", text, got, Unescape(got), want)
		}
	}
}
