package command

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// help stands in for cobra's, which spells flags with two dashes.
func (a *app) help(command *cobra.Command, _ []string) {
	h := describe(command)
	a.stdout.Line(terminal.Bold.Text("Usage:"), terminal.Plain.Text(" "+h.Synopsis))
	a.stdout.Line()
	a.lines("", strings.Split(h.Description, "\n"))
	for _, group := range h.Groups {
		a.heading(group.Title)
		for _, child := range group.Commands {
			a.entry(strings.TrimPrefix(child.Path, h.Path+" "), nameWidth(command), child.Summary)
		}
	}
	if command.HasParent() {
		a.listFlags("Flags", h.Flags)
	}
	a.listFlags("Global flags", describeFlags(command.Root().PersistentFlags()))
	if len(h.Examples) > 0 {
		a.heading("Examples")
		a.lines("  ", h.Examples)
	}
}

func nameWidth(parent *cobra.Command) int { return parent.Commands()[0].NamePadding() }

func (a *app) lines(indent string, lines []string) {
	for _, line := range lines {
		a.stdout.Linef("%s%s", indent, line)
	}
}

func (a *app) heading(title string) {
	a.stdout.Line()
	a.stdout.Line(terminal.Bold.Text(title + ":"))
}

func (a *app) listFlags(title string, flags []Flag) {
	if len(flags) > 0 {
		a.heading(title)
	}
	width := 0
	for _, flag := range flags {
		width = max(width, len(flag.Spelling))
	}
	for _, flag := range flags {
		a.entry(flag.Spelling, width, flag.Usage)
	}
}

func (a *app) entry(term string, width int, meaning string) {
	prefix := fmt.Sprintf("  %-*s  ", width, term)
	a.stdout.Wrapped(terminal.Plain.Text(prefix), strings.Repeat(" ", len(prefix)), terminal.Plain.Text(meaning))
}

// helpCommand stands in for cobra's, which succeeds for a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Show help for a command",
		RunE: func(command *cobra.Command, args []string) error {
			topic, rest, _ := command.Root().Find(args) // what it cannot find is left in rest
			if err := unknownCommand(topic, rest); err != nil {
				return err
			}
			return topic.Help()
		},
	}
}
