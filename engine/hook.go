package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

const (
	hookTimeout = 5 * time.Minute
	// maxComplaint is how much of the end of a hook's standard error is quoted.
	maxComplaint = 200
	// maxTail is how much is kept, so that a secret is still whole when it is looked for.
	maxTail = 256 << 10
)

// hook is the command that the configuration gives for a step, if any.
func (m *move) hook(kind record.StepKind) lang.Command {
	switch settings := m.worker.Move; kind {
	case stepFence:
		return settings.Fence
	case stepBeforeMove:
		return settings.BeforeMove
	default:
		return settings.AfterMove
	}
}

// hookEnvironment tells a hook of a move that is being undone that it goes back.
func (m *move) hookEnvironment() []string {
	from, to := m.change.From.Node, m.change.To.Node
	if m.undoing {
		from, to = to, from
	}
	return []string{"VRB_TOPOLOGY=" + m.change.Worker.Topology, "VRB_WORKER=" + m.change.Worker.Worker, "VRB_FROM=" + from, "VRB_TO=" + to}
}

// runHook's error leaves out the arguments, which may hold a secret.
func runHook(ctx context.Context, command lang.Command, environment []string) error {
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	var stderr tail
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Env, process.Stderr = append(os.Environ(), environment...), &stderr
	process.WaitDelay = time.Second // a child that it leaves behind may hold its output open
	err := process.Run()
	switch complaint := stderr.complaint(process.Env); {
	case process.ProcessState != nil && process.ProcessState.Success():
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s was cut short: %w", command[0], ctx.Err())
	case complaint != "":
		return fmt.Errorf("%s: %w: %q", command[0], err, complaint)
	default:
		return fmt.Errorf("%s: %w", command[0], err)
	}
}

// tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-maxTail, 0):]
	return len(p), nil
}

// complaint is the very end, less the secrets of the environment, which a hook
// may well print as it fails. It goes into the journal.
func (t *tail) complaint(environment []string) string {
	secrets := lang.SecretsInURLs(string(*t))
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		secrets = append(secrets, lang.SecretsInURLs(value)...)
		// Any of vrb's own may be sensitive.
		if strings.HasPrefix(name, "VRB_VAR_") || lang.NamesSecret(name) {
			secrets = append(secrets, strings.TrimSpace(value))
		}
	}
	words := secrets.Hide(string(*t))
	return strings.TrimSpace(words[max(len(words)-maxComplaint, 0):])
}
