package view

import (
	"github.com/vrebalance/vrb/cmd/vrb/internal/starter"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// Examples lists the examples and says how to write one.
func Examples(out *terminal.Stream, examples []starter.Example) {
	table := terminal.NewTable("Example", "What it sizes")
	for _, example := range examples {
		table.Add(plain(example.Name), plain(example.Summary))
	}
	out.Table(table)
	out.Line()
	out.Line(plain("Write one with "), terminal.Bold.Text("vrb init -example NAME"), plain("."))
}

// Steps lists commands to run, in a form that can be pasted into a shell.
func Steps(out *terminal.Stream, steps []starter.Step) {
	table := terminal.NewTable()
	for _, step := range steps {
		table.Add(terminal.Bold.Text("  "+step.Command), terminal.Faint.Text("# "+step.Purpose))
	}
	out.Line()
	out.Table(table)
}
