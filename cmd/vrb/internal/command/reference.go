package command

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
)

// Help is what a command says of itself. The -help flag, the manual and the
// man pages are all drawn from it.
type Help struct {
	Path        string // "vrb state rm"
	Synopsis    string // "vrb state rm [flags] ADDRESS..."
	Summary     string
	Description string
	Groups      []Group
	Flags       []Flag // the root's are those that every command takes
	Examples    []string
}

// Group is some subcommands under a heading.
type Group struct {
	Title    string
	Commands []Help
}

// Flag is one flag, spelt with one dash.
type Flag struct {
	Spelling string // "-out FILE"
	Usage    string
}

// Tree gives the root command, for reading and not for running.
func Tree() *cobra.Command {
	a := &app{}
	a.stdout, a.stderr = terminal.NewStreams(io.Discard, io.Discard)
	return a.rootCommand()
}

// Reference describes the root, and then each command followed by its subcommands.
func Reference() []Help { return describe(Tree()).flatten() }

func (h Help) flatten() []Help {
	all := []Help{h}
	for _, group := range h.Groups {
		for _, command := range group.Commands {
			all = append(all, command.flatten()...)
		}
	}
	return all
}

// Check reports a command, flag or number of arguments that vrb would refuse, and runs nothing.
func Check(args []string) error {
	root := Tree()
	walk(root, func(c *cobra.Command) {
		c.PersistentPreRunE, c.RunE = nil, func(*cobra.Command, []string) error { return nil }
	})
	root.SetArgs(canonical(root, args))
	return root.Execute()
}

func describe(command *cobra.Command) Help {
	flags := command.LocalNonPersistentFlags()
	if !command.HasParent() {
		flags = command.PersistentFlags()
	}
	h := Help{
		Path: command.CommandPath(), Synopsis: synopsis(command), Summary: command.Short,
		Description: cmp.Or(command.Long, command.Short+"."), Groups: groups(command), Flags: describeFlags(flags),
	}
	if command.Example != "" {
		h.Examples = strings.Split(command.Example, "\n")
	}
	return h
}

func synopsis(command *cobra.Command) string {
	if command.HasSubCommands() {
		return command.CommandPath() + " COMMAND [flags]"
	}
	return strings.TrimSpace(command.CommandPath() + " [flags]" + strings.TrimPrefix(command.Use, command.Name()))
}

func groups(parent *cobra.Command) []Group {
	headings := parent.Groups()
	if len(headings) == 0 && parent.HasSubCommands() {
		headings = []*cobra.Group{{Title: "Commands"}}
	}
	all := make([]Group, len(headings))
	for i, heading := range headings {
		all[i].Title = heading.Title
		for _, command := range parent.Commands() {
			if command.GroupID == heading.ID && command.IsAvailableCommand() {
				all[i].Commands = append(all[i].Commands, describe(command))
			}
		}
	}
	return all
}

func describeFlags(flags *pflag.FlagSet) []Flag {
	var listed []Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			_, usage := pflag.UnquoteUsage(flag)
			listed = append(listed, Flag{Spelling: spelling(flag), Usage: usage})
		}
	})
	return listed
}

// spelling gives "-out FILE", "-example [NAME]", or "-write=false" for a switch that starts on.
func spelling(flag *pflag.Flag) string {
	switch placeholder, _ := pflag.UnquoteUsage(flag); {
	case flag.DefValue == "true":
		return "-" + flag.Name + "=false"
	case placeholder == "":
		return "-" + flag.Name
	case flag.NoOptDefVal != "":
		return "-" + flag.Name + " [" + placeholder + "]"
	default:
		return "-" + flag.Name + " " + placeholder
	}
}
