package view

import (
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// Patch writes a unified diff.
func Patch(out *terminal.Stream, patch string) {
	for line := range strings.Lines(patch) {
		style := terminal.Plain
		switch line[0] {
		case '-':
			style = terminal.Red
		case '+':
			style = terminal.Green
		}
		out.Line(style.Text(strings.TrimRight(line, "\r\n")))
	}
}
