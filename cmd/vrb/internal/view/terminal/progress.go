package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// barInterval is also how long work must last to show anything.
	barInterval = 150 * time.Millisecond
	// lineInterval spaces the lines that stand in for a bar in a log.
	lineInterval = 30 * time.Second
	barSteps     = 1000
	barWidth     = 24
)

// Progress shows how far some long work has come: as a bar under the other
// lines on a terminal, and as an occasional line elsewhere.
type Progress struct {
	stream  *Stream
	label   string
	began   time.Time
	stop    func()
	stopped sync.WaitGroup

	mutex  sync.Mutex
	done   float64
	detail string // empty until the first update
}

// Progress starts to show progress. Until it is updated it shows only the time
// that has passed. Call [Progress.Finish] when the work ends.
func (s *Stream) Progress(label string) *Progress {
	finished := make(chan struct{})
	p := &Progress{stream: s, label: label, began: time.Now(), stop: sync.OnceFunc(func() { close(finished) })}
	interval, show := barInterval, p.showBar
	if s.columns == 0 {
		interval, show = lineInterval, p.showLine
	}
	p.stopped.Go(func() {
		for {
			select {
			case <-time.After(interval):
				show()
			case <-finished:
				s.screen.setFooter(s.writer, "")
				return
			}
		}
	})
	return p
}

// Update reports the share of the work that is done, and the same in words.
func (p *Progress) Update(done float64, detail string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done, p.detail = min(max(done, 0), 1), detail
}

// Finish takes the bar away. It may be called again.
func (p *Progress) Finish() {
	p.stop()
	p.stopped.Wait()
}

func (p *Progress) read() (done float64, detail string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.done, p.detail
}

func (p *Progress) waiting() string {
	return fmt.Sprintf("%s... %s", p.label, time.Since(p.began).Truncate(time.Second))
}

func (p *Progress) showLine() {
	if done, detail := p.read(); detail == "" {
		p.stream.Linef("%s", p.waiting())
	} else {
		p.stream.Linef("%s: %.0f%% (%s)", p.label, 100*done, detail)
	}
}

func (p *Progress) showBar() {
	text := p.waiting()
	if done, detail := p.read(); detail != "" {
		text = bar(p.label, done) + " " + detail
	}
	// A line that wrapped could not be erased.
	p.stream.screen.setFooter(p.stream.writer, truncate(clean(text), p.stream.columns-1))
}

// bar draws nowhere, so that the screen decides when it shows.
func bar(label string, done float64) string {
	drawing := progressbar.NewOptions(barSteps,
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetTheme(progressbar.Theme{Saucer: "█", SaucerPadding: "░"}),
	)
	// The library stops drawing a bar that is full, and this one stays until Finish.
	_ = drawing.Set(min(int(done*barSteps), barSteps-1)) // fails only beyond the maximum
	return strings.TrimSpace(drawing.String())
}
