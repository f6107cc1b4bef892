package view

import (
	"cmp"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/state"
)

// SeriesUses says what an import took each series for, if it took any.
func SeriesUses(out *terminal.Stream, uses []state.SeriesUse) {
	if len(uses) == 0 {
		return
	}
	text, table := terminal.Plain.Text, terminal.NewTable("Measure", "Worker", "File", "Series")
	for _, use := range uses {
		table.Add(text(string(use.Measure)), text(cmp.Or(use.Worker, unknown)), text(cmp.Or(use.File, unknown)), text(use.Series))
	}
	out.Table(table)
	out.Line()
}
