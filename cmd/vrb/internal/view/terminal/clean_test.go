package terminal

import (
	"strings"
	"testing"
)

func TestAFileIsCleanedTheSameWhereverItIsCut(t *testing.T) {
	const file, want = "é,\u202e\r\n\t\x1b[2J\u009b\x9b\r😀\n", `é,\u202e` + "\n\t" + `\x1b[2J\u009b` + "\ufffd" + `\r😀` + "\n"
	for cut := range len(file) {
		var shown strings.Builder
		s := &Stream{screen: &screen{}, writer: &shown, isTerminal: true}
		for _, piece := range []string{file[:cut], file[cut:]} {
			if n, err := s.Write([]byte(piece)); n != len(piece) || err != nil {
				t.Fatalf("wrote %d of %d bytes: %v", n, len(piece), err)
			}
		}
		if shown.String() != want {
			t.Errorf("cut at %d: got %q", cut, shown.String())
		}
	}
}
