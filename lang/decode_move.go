package lang

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// moveFields are the attributes of a worker that say how it is moved.
func moveFields(m *MoveSettings) []schema.Field {
	return []schema.Field{
		schema.Attr("migration", &m.Migration, schema.OneOf(PauseAndResume, ParallelTrack)),
		schema.Attr("restart", &m.Restart, asDuration),
		schema.Attr("state_paths", &m.StatePaths, asContainerPaths),
		schema.Attr("shared_paths", &m.SharedPaths, asContainerPaths),
		schema.Attr("before_move", &m.BeforeMove, asCommand),
		schema.Attr("after_move", &m.AfterMove, asCommand),
		schema.Attr("fence", &m.Fence, asCommand),
		schema.Attr("failover_after", &m.FailoverAfter, asDuration),
		schema.Attr("allow_two_copies", &m.AllowTwoCopies, schema.Bool),
	}
}

func checkMove(b *schema.Block, m MoveSettings) {
	if m.FailoverAfter > 0 && m.Fence == nil && !m.AllowTwoCopies && b.Sure("fence", "allow_two_copies") {
		b.Reject("failover_after", "Failover could run two copies", "A node that vrb cannot reach may still be running this worker. "+
			`Set fence to a command that stops it there, such as ["./power-off.sh"], or set allow_two_copies = true if two copies do no harm.`)
	}
	for _, shared := range m.SharedPaths {
		if _, copied := slices.BinarySearch(m.StatePaths, shared); copied {
			b.Reject("shared_paths", "Path is both copied and shared",
				"%s is in state_paths too. Keep it there if a move must copy it, or here if every node has it.", shared)
		}
	}
}

// warnOfNoFailover goes by the candidates, so it comes after they are settled.
func warnOfNoFailover(w worker) {
	if w.Move.FailoverAfter > 0 && len(w.Destinations()) < 2 {
		w.block.Log.Warnf(w.block.At("failover_after"), "Worker cannot fail over",
			"Worker %q has no other node that it may move to. List two or more in nodes, or remove failover_after.", w.ID.Worker)
	}
}

// asContainerPaths sorts them, since their order means nothing.
func asContainerPaths(value cty.Value) ([]string, error) {
	if isEmptyList(value) {
		return nil, nil
	}
	paths, err := schema.List(schema.Parsed(parseContainerPath), `["/var/lib/state"]`)(value)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

func parseContainerPath(text string) (string, error) {
	if !path.IsAbs(text) || path.Clean(text) == "/" {
		return "", errors.New(`expected an absolute path below / in the container, such as "/var/lib/state"`)
	}
	return path.Clean(text), nil
}

func asCommand(value cty.Value) (Command, error) {
	if isEmptyList(value) {
		return nil, nil
	}
	command, err := schema.List(schema.String[string], `["./drain.sh", "parse"]; no shell reads it, so for one write ["sh", "-c", "..."]`)(value)
	if err == nil && strings.TrimSpace(command[0]) == "" {
		return nil, errors.New("its first element is the program, so it cannot be empty")
	}
	return command, err
}

func isEmptyList(value cty.Value) bool {
	return schema.IsSequence(value.Type()) && value.LengthInt() == 0
}
