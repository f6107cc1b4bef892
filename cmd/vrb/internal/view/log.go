package view

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// Log writes the engine's log as lines for people, at the times of its clock.
func Log(out *terminal.Stream, now func() time.Time) *slog.Logger {
	return slog.New(logHandler{out: out, now: now})
}

type logHandler struct {
	out   *terminal.Stream
	now   func() time.Time
	attrs []slog.Attr
}

func (logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

// WithGroup does nothing, since a line has no nesting.
func (h logHandler) WithGroup(string) slog.Handler { return h }

func (h logHandler) Handle(_ context.Context, entry slog.Record) error {
	var subject string
	var details []string
	for _, attr := range slices.AppendSeq(slices.Clone(h.attrs), entry.Attrs) {
		if attr.Key == "subject" {
			subject = attr.Value.String() + ": "
		} else {
			details = append(details, fmt.Sprintf("%s: %s", attr.Key, attr.Value))
		}
	}
	line := []terminal.Span{stamp(h.now())}
	if entry.Level >= slog.LevelWarn {
		line = append(line, terminal.BoldYellow.Text("Warning: "))
	}
	line = append(line, plain(subject+entry.Message))
	if len(details) > 0 {
		line = append(line, terminal.Faint.Text(" ("+strings.Join(details, ", ")+")"))
	}
	h.out.Line(line...)
	return nil
}

// stamp begins a line of a log.
func stamp(t time.Time) terminal.Span {
	return terminal.Faint.Text(t.UTC().Format(time.TimeOnly) + "  ")
}
