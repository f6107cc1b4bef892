package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vrb": func() {
		os.Exit(command.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// The blocks of a page that are marked "run" are run in order, in one empty directory.
func TestWalkThroughsRun(t *testing.T) {
	walked := 0
	for _, p := range allPages(t) {
		blocks := slices.DeleteFunc(p.blocks(), func(b block) bool { return b.mark != "run" })
		if len(blocks) == 0 {
			continue
		}
		walked++
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, b := range blocks {
				if err := b.run(t.Context(), dir); err != nil {
					t.Fatalf("%s: %v", b.place, err)
				}
			}
		})
	}
	if walked == 0 {
		t.Error("no page has a block to run")
	}
}

func TestAFalseTranscriptIsFound(t *testing.T) {
	for _, transcript := range []string{"$ vrb plam\n", "$ vrb version\nterraform 1.0\n", "$ vrb state\nExamples:\nUsage: vrb state COMMAND [flags]\n"} {
		if (block{snippet{text: transcript}, "console", "run"}).run(t.Context(), t.TempDir()) == nil {
			t.Errorf("%q passes", transcript)
		}
	}
}

// step is a command, and the lines of its output that the page shows.
type step struct {
	command string
	output  []string
}

func (b block) steps() []step {
	if b.language != "console" {
		return []step{{command: b.text}}
	}
	var steps []step
	for line := range strings.Lines(b.text) {
		last := len(steps) - 1
		switch typed, isCommand := strings.CutPrefix(line, "$ "); {
		case isCommand:
			steps = append(steps, step{command: typed})
		case last < 0:
		case strings.HasSuffix(steps[last].command, "\\\n"):
			steps[last].command += line
		default:
			steps[last].output = append(steps[last].output, line)
		}
	}
	return steps
}

// run takes an HCL block for the configuration, and any other for commands.
func (b block) run(ctx context.Context, dir string) error {
	if b.language == "hcl" {
		return os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), []byte(b.text), 0o600)
	}
	for _, s := range b.steps() {
		if err := s.run(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

func (s step) run(ctx context.Context, dir string) error {
	shell := exec.CommandContext(ctx, "sh", "-ec", s.command)
	// No page may reach an engine or a state that happens to be on this machine.
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "DOCKER_HOST=unix://" + filepath.Join(dir, "none.sock")}
	output, err := shell.CombinedOutput()
	if slices.ContainsFunc(s.output, func(line string) bool { return strings.HasPrefix(line, "Error:") }) {
		if err = nil; shell.ProcessState.Success() {
			err = errors.New("it succeeds, and the page shows an error")
		}
	}
	if err := cmp.Or(err, s.compare(string(output))); err != nil {
		return fmt.Errorf("$ %s%w\n\n%s", s.command, err, output)
	}
	return nil
}

// compare finds the page's lines in the output, in order. A page may leave lines out, and end one with "...".
func (s step) compare(output string) error {
	rest := "\n"
	for line := range strings.Lines(output) {
		rest += shape(line) + "\n"
	}
	for _, line := range s.output {
		want, isCut := strings.CutSuffix(shape(line), "...")
		if want == "" {
			continue
		}
		if !isCut {
			want += "\n"
		}
		at := strings.Index(rest, "\n"+want)
		if at < 0 {
			return fmt.Errorf("the output lacks %q", strings.TrimSpace(line))
		}
		rest = rest[at+len(want):]
	}
	return nil
}

var figure = regexp.MustCompile(`\d+([.,]\d+)*`)

// shape leaves out figures and spacing, which vary with the day and the processor.
func shape(line string) string {
	return strings.Join(strings.Fields(figure.ReplaceAllString(line, "0")), " ")
}
