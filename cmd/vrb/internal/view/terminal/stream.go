// Package terminal writes lines, tables and progress for people to read.
//
// Colour and moving bars appear on a terminal only, and no text that passes
// through a [Stream] can send it an escape. It knows nothing of vrb's data.
package terminal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Stream is standard output or standard error. It is safe for concurrent use.
type Stream struct {
	screen     *screen
	writer     io.Writer
	isTerminal bool
	columns    int // 0 where the writer takes no escapes
	colour     bool

	// These are under the screen's lock.
	err        error
	unfinished []byte // the start of a rune, or of a CRLF, that the next Write will end
}

// NewStreams wraps standard output and standard error. Each is in colour if it
// is a terminal and NO_COLOR is unset.
func NewStreams(stdout, stderr io.Writer) (out, err *Stream) {
	shared := &screen{}
	stream := func(w io.Writer) *Stream {
		s := &Stream{screen: shared, writer: w}
		if file, isFile := w.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
			s.isTerminal, s.columns = true, columnsOf(file)
		}
		s.colour = s.columns > 0 && os.Getenv("NO_COLOR") == ""
		return s
	}
	return stream(stdout), stream(stderr)
}

const defaultColumns = 80

func columnsOf(file *os.File) int {
	if os.Getenv("TERM") == "dumb" || !enableEscapes(file) {
		return 0
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return defaultColumns
}

// DisableColour makes all later output plain.
func (s *Stream) DisableColour() { s.colour = false }

// Err is the first failure to write, so that callers need not check each line.
func (s *Stream) Err() error {
	s.screen.mutex.Lock()
	defer s.screen.mutex.Unlock()
	return s.err
}

// Write is for formats such as CSV. A file or a pipe gets them exactly, and a
// terminal with whatever would steer it spelt out.
func (s *Stream) Write(data []byte) (n int, err error) {
	s.screen.aboveFooter(func() {
		text := string(data)
		if s.isTerminal {
			text, s.unfinished = cleanLines(append(s.unfinished, data...))
		}
		err = s.send(text)
	})
	return written(data, err)
}

// send needs the screen's lock.
func (s *Stream) send(text string) error {
	_, err := io.WriteString(s.writer, text)
	s.err = cmp.Or(s.err, err)
	return err
}

func written(data []byte, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return len(data), nil
}

// Line writes the spans and a newline.
func (s *Stream) Line(spans ...Span) { s.print(s.render(spans) + "\n") }

// Linef writes one plain line.
func (s *Stream) Linef(format string, args ...any) { s.Line(Plain.Textf(format, args...)) }

// Prompt writes the spans and leaves the cursor after them.
func (s *Stream) Prompt(spans ...Span) { s.print(s.render(spans)) }

// Notice writes a label and a text that may have several lines.
func (s *Stream) Notice(label Span, text string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	s.Line(label, Plain.Text(" "+lines[0]))
	for _, line := range lines[1:] {
		s.Line(Plain.Text(line))
	}
}

// Wrapped writes text after a prefix. On a terminal it breaks between words
// and begins each further line with indent; elsewhere it stays one line, for grep.
func (s *Stream) Wrapped(prefix Span, indent string, text Span) {
	for _, line := range wrap(clean(text.text), s.columns-width(prefix.text)) {
		s.Line(prefix, text.style.Text(line))
		prefix.text = indent
	}
}

// JSON writes a value as an indented document.
func (s *Stream) JSON(value any) error { return s.encode(value, "  ") }

// JSONLine writes a value on one line.
func (s *Stream) JSONLine(value any) error { return s.encode(value, "") }

func (s *Stream) encode(value any, indent string) error {
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode JSON: %w", err)
	}
	_, err := document.WriteTo(s.JSONWriter())
	return err
}

// JSONWriter is for an encoder that writes a whole value at a time. JSON is
// often shown later, as from a log, so it is made safe whatever it goes to.
func (s *Stream) JSONWriter() io.Writer { return jsonWriter{s} }

type jsonWriter struct{ stream *Stream }

func (w jsonWriter) Write(document []byte) (n int, err error) {
	w.stream.screen.aboveFooter(func() { err = w.stream.send(cleanJSON(string(document))) })
	return written(document, err)
}

func (s *Stream) print(text string) {
	s.screen.aboveFooter(func() { _ = s.send(text) }) // kept for Err
}

func (s *Stream) render(spans []Span) string {
	var line strings.Builder
	for _, span := range spans {
		line.WriteString(span.render(s.colour))
	}
	return line.String()
}
