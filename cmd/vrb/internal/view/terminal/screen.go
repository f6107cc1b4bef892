package terminal

import (
	"io"
	"sync"
)

const eraseLine = "\r\x1b[K"

// screen is what the two streams share: a footer that stays under whatever
// either of them writes. A footer that fails to show loses nothing.
type screen struct {
	mutex  sync.Mutex
	footer string
	writer io.Writer // of the footer
}

func (s *screen) setFooter(w io.Writer, footer string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if footer != s.footer {
		s.footer, s.writer = footer, w
		_, _ = io.WriteString(w, eraseLine+footer)
	}
}

// aboveFooter calls write with the screen to itself and the footer out of the way.
func (s *screen) aboveFooter(write func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.footer == "" {
		write()
		return
	}
	_, _ = io.WriteString(s.writer, eraseLine)
	write()
	_, _ = io.WriteString(s.writer, s.footer)
}
