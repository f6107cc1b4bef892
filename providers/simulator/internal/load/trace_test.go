package load_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/simulator/internal/load"
)

func traceOf(t *testing.T, l lang.Load, text string) (load.Profile, float64, error) {
	t.Helper()
	l.Shape, l.Period, l.File = lang.TraceLoad, time.Minute, filepath.Join(t.TempDir(), "load.csv")
	if err := os.WriteFile(l.File, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load.New(l)
}

func expect(t *testing.T, l lang.Load, text string, every time.Duration, want ...float64) {
	t.Helper()
	profile, _, err := traceOf(t, l, text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	for i, factor := range want {
		if at := time.Duration(i) * every; math.Abs(profile(at)-factor) > 1e-9 {
			t.Errorf("%q gives %g at %s, want %g", text, profile(at), at, factor)
		}
	}
}

func TestEachValueHoldsForAPeriodAndAGapIsFilled(t *testing.T) {
	expect(t, lang.Load{}, "t,v\n1,10\n2,20\n5,50\n", 70*time.Second, 0.2, 0.4, 0.6, 0.8, 1, 0.2)
}

func TestALoadSettlesWhatItsFileLeavesOpen(t *testing.T) {
	l := lang.Load{Series: "b", Dialect: lang.Dialect{DateOrder: lang.MonthFirst}}
	expect(t, l, "time,a,b\n02/01/2026,1,10\n01/31/2026,1,5\n", time.Minute, 0.5, 1)
}

func TestATraceGlidesBetweenItsValuesAndBackToTheFirst(t *testing.T) {
	expect(t, lang.Load{Interpolate: true}, "2\n10\n6\n", 30*time.Second, 0.2, 0.6, 1, 0.8, 0.6, 0.4, 0.2)
}

func TestATraceIsScaledByAPercentileAndClipped(t *testing.T) {
	l, text := lang.Load{Peak: 99, Clip: 2}, "1000\n15\n10\n"+strings.Repeat("5\n", 197)
	expect(t, l, text, time.Minute, 2, 1.5, 1, 0.5)
	if _, peak, _ := traceOf(t, l, text); peak != 2 {
		t.Errorf("the peak is %g, want 2", peak)
	}
}

func TestWhatIsWrongWithATraceIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"1\n\nmany\n":    `load.csv: line 3: "many" is not a number`,
		"t;v\n1;1,200\n": `set decimal = "point" or "comma"`,
		"0\n0\n0\n7\n":   "is 0 at its p50",
	} {
		if _, _, err := traceOf(t, lang.Load{Peak: 50}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
