// Package command is vrb's command line: it reads flags, calls the packages
// that do the work and hands their results to a view.
//
// Results go to standard output and everything else to standard error. A
// command opens only what it needs, and closes it on every way out.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
)

// exitCode is an error that has nothing more to say than its code.
type exitCode int //nolint:errname // most codes report no failure

// The codes follow Terraform's.
//
//nolint:errname // most report no failure
const (
	exitOK          exitCode = 0
	exitFailed      exitCode = 1
	exitChanges     exitCode = 2
	exitUnformatted exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// app is what every command shares: the standard streams and the global flags.
type app struct {
	stdin  io.Reader
	stdout *terminal.Stream
	stderr *terminal.Stream
	// typed are the secrets of the command line, which an error may quote.
	typed lang.Secrets
	// args and startedIn are what it takes to run the command again. That is "" without -chdir.
	args      []string
	startedIn string
	globals
}

// Run carries out one command line and returns the process's exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, args: args, typed: lang.SecretsInURLs(strings.Join(args, " "))}
	a.stdout, a.stderr = terminal.NewStreams(stdout, stderr)
	return int(a.conclude(recovering(func() error { return a.execute(ctx, args) })))
}

func (a *app) execute(ctx context.Context, args []string) error {
	root := a.rootCommand()
	if isCompletionRequest(args) {
		return a.complete(ctx, root, args)
	}
	// A mistake in the flags must be plain too, and is found before they are all read.
	args = canonical(root, args)
	if asksForNoColour(args) {
		a.stdout.DisableColour()
		a.stderr.DisableColour()
	}
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// recovering turns a panic into an error. Left alone it would exit with 2,
// which a script takes for a plan with changes.
func recovering(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("vrb crashed, which is a bug: %v\n\n%s", cause, debug.Stack())
		}
	}()
	return run()
}

// conclude reports the error, if it has not been yet, and chooses the exit code.
func (a *app) conclude(err error) exitCode {
	code, silent := err.(exitCode) //nolint:errorlint // joined to another error, it must not hide that one
	if a.isUnread() && (err == nil || silent || errors.Is(err, syscall.EPIPE)) {
		return exitFailed
	}
	if writeErr := a.stdout.Err(); writeErr != nil && (err == nil || silent) {
		err, silent = fmt.Errorf("write the result: %w", writeErr), false
	}
	if err == nil || silent {
		return code
	}
	a.report(err)
	return exitFailed
}

// isUnread reports whether the reader of the results has left, as head does.
func (a *app) isUnread() bool { return errors.Is(a.stdout.Err(), syscall.EPIPE) }

func (a *app) report(err error) {
	message := a.typed.Hide(err.Error())
	if a.jsonLog {
		a.logger(time.Now).Error(message)
		return
	}
	if mistakes, found := errors.AsType[*lang.Diagnostics](err); found {
		view.Diagnostics(a.stderr, view.NewValidation(mistakes.List, mistakes.Files))
		return
	}
	// Only a signal cancels, and that is what people call it.
	message = strings.ReplaceAll(message, context.Canceled.Error(), "interrupted")
	if _, locked := errors.AsType[*state.LockedError](err); locked {
		message = "Error acquiring the state lock\n\n" + message
	}
	a.stderr.Notice(terminal.BoldRed.Text("Error:"), message)
}
