package similar

import (
	"slices"
	"testing"
)

func TestNear(t *testing.T) {
	names := []string{"redis", "etl-parse-1", "publish", "parser", "parser"}
	for want, near := range map[string][]string{
		"parse":   {"parser", "etl-parse-1"},
		"Pubilsh": {"publish"},
		"kafka":   {},
	} {
		if got := Near(want, names); !slices.Equal(got, near) {
			t.Errorf("Near(%q) = %q, want %q", want, got, near)
		}
	}
}

func TestClosestIsShortAndStable(t *testing.T) {
	got := Closest("x", []string{"g", "f", "e", "d", "c", "b", "xx"})
	if want := []string{"xx", "b", "c", "d", "e"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
