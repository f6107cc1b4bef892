package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// endless repeats a text, and counts what was taken of it.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.taken%len(e.text):])
	e.taken += n
	return n, nil
}

func TestAnEndlessFileIsRefusedAtItsLimit(t *testing.T) {
	for _, test := range []struct {
		repeated string
		want     error
		most     int
	}{
		{strings.Repeat("1", 1000), errLine, maxLine},
		{strings.Repeat("1\n", 1000), errLines, 2 * maxLines},
		{strings.Repeat("1\r", 1000), errLines, 2 * maxLines},
		{strings.Repeat("1", 9999) + "\n", errBytes, maxBytes},
	} {
		source := &endless{text: test.repeated}
		if _, err := new(Reader).Read(source); !errors.Is(err, test.want) || source.taken > test.most+2*chunkSize {
			t.Errorf("got %v after %d bytes, want %v", err, source.taken, test.want)
		}
	}
}

func TestTheLimitsHoldForAllFilesTogether(t *testing.T) {
	var reader Reader
	for _, want := range []error{nil, nil, errLines} {
		if _, err := reader.Read(io.LimitReader(&endless{text: strings.Repeat("1\n", 1000)}, maxLines)); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
}

func TestTheLimitsWithinAFile(t *testing.T) {
	series := func(n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "s%d,1,1\n", i)
		}
		return "series,time,value\n" + text.String()
	}
	columns := func(n int) string { return "time" + strings.Repeat(",a", n-1) + "\n1" + strings.Repeat(",1", n-1) }
	const start = "time,value\n1,1\n2,"
	for i, test := range []struct {
		text string
		want error
	}{
		{start + strings.Repeat("1", maxCell), nil},
		{start + strings.Repeat("1", maxCell+1), errCell},
		{start + strings.Repeat("\"\n\",", maxLine), errRow},
		{start + "\"" + strings.Repeat("3,1\n", maxLine), errRow},
		{start + "1" + strings.Repeat("\n", 2*maxLine) + "3,1", nil},
		{columns(maxColumns), nil},
		{columns(maxColumns + 1), errColumns},
		{series(maxColumns), nil},
		{series(maxColumns + 1), errSeries},
	} {
		text, err := new(Reader).Read(strings.NewReader(test.text))
		if err == nil {
			_, err = text.Frame()
		}
		if !errors.Is(err, test.want) {
			t.Errorf("case %d: got %.200v, want %v", i, err, test.want)
		}
	}
}
