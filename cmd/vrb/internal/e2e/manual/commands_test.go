package manual

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func TestCommandLinesParse(t *testing.T) {
	for _, p := range allPages(t) {
		for _, b := range p.blocks() {
			if err := checkScript(b.script()); err != nil {
				t.Errorf("%s: %v", b.place, err)
			}
		}
	}
}

func TestCommandsInProseExist(t *testing.T) {
	for _, p := range allPages(t) {
		for _, span := range descendants[*ast.CodeSpan](p.root) {
			mention := p.words(span)
			if err := checkMention(mention.text); err != nil {
				t.Errorf("%s: %s: %v", mention.place, mention.text, err)
			}
		}
	}
}

func TestAWrongCommandIsFound(t *testing.T) {
	for _, script := range []string{
		"vrb plam", "vrb show", "vrb observe -for 10", "x=$(bin/vrb plan -outt x)", "cat a | sudo -u vrb vrb state lsit", "vrb plan '",
	} {
		if checkScript(script) == nil {
			t.Errorf("the script %q passes", script)
		}
	}
	for _, mention := range []string{"vrb plam", "vrb state lsit", "vrb status -out FILE"} {
		if checkMention(mention) == nil {
			t.Errorf("the mention %q passes", mention)
		}
	}
}

var serviceCommand = regexp.MustCompile(`(?m)^Exec\w+=-?(.*)$`)

// script gives the commands in a block, if it is of a kind that has any.
func (b block) script() string {
	var commands []string
	switch b.language {
	case "sh", "bash", "console":
		for _, step := range b.steps() {
			commands = append(commands, step.command)
		}
	case "ini":
		for _, match := range serviceCommand.FindAllStringSubmatch(b.text, -1) {
			commands = append(commands, match[1])
		}
	}
	return strings.Join(commands, "\n")
}

func checkScript(script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is && err == nil {
			err = checkCall(call)
		}
		return err == nil
	})
	return err
}

func checkCall(call *syntax.CallExpr) error {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = unquoted(word.Parts)
	}
	args, isVrb := vrbArguments(words)
	if !isVrb {
		return nil
	}
	if err := command.Check(args); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(words, " "), err)
	}
	return nil
}

func unquoted(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquoted(part.Parts))
		default:
			word.WriteString("1") // an expansion, which may be a name or a number
		}
	}
	return word.String()
}

// vrbArguments sees through sudo, whose -u may name a user called vrb.
func vrbArguments(words []string) (args []string, isVrb bool) {
	if len(words) > 0 && words[0] == "sudo" {
		words = words[1:]
		if len(words) > 1 && words[0] == "-u" {
			words = words[2:]
		}
	}
	if len(words) == 0 || path.Base(words[0]) != "vrb" {
		return nil, false
	}
	return words[1:], true
}

var (
	commandName = regexp.MustCompile(`^[a-z]+$`)
	sentence    = regexp.MustCompile(`^vrb( [a-z,]+){3}`) // a message that is quoted
	flagName    = regexp.MustCompile(`^--?([a-z][a-z-]*)`)
)

// checkMention asks only that the command and its flags exist, since prose leaves out values.
func checkMention(text string) error {
	words := strings.Fields(text)
	if end := slices.IndexFunc(words, func(word string) bool { return word == "|" || word == "&&" }); end >= 0 {
		words = words[:end]
	}
	args, _ := vrbArguments(words)
	if len(args) == 0 || !commandName.MatchString(args[0]) || args[0] == "help" || sentence.MatchString(text) {
		return nil
	}
	found, rest, _ := command.Tree().Find(args) // what it cannot find is left in rest
	if found.HasSubCommands() && len(rest) > 0 && commandName.MatchString(rest[0]) {
		return fmt.Errorf("%s has no command %q", found.CommandPath(), rest[0])
	}
	for _, word := range rest {
		if flag := flagName.FindStringSubmatch(word); flag != nil && found.Flag(flag[1]) == nil {
			return fmt.Errorf("%s has no flag -%s", found.CommandPath(), flag[1])
		}
	}
	return nil
}
