package lang

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// parseCgroupRoot takes a path on Linux, whatever reads the configuration.
func parseCgroupRoot(text string) (string, error) {
	if !path.IsAbs(text) {
		return "", errors.New(`expected an absolute path, such as "/sys/fs/cgroup"`)
	}
	return path.Clean(text), nil
}

func parseCgroup(text string) (Target, error) {
	name := path.Join("/", text)
	switch {
	case slices.Contains(strings.Split(text, "/"), ".."):
		return Target{}, errors.New(`a cgroup is under the runtime's root, so its path cannot hold ".."`)
	case name == "/" || strings.ContainsFunc(text, unicode.IsControl):
		return Target{}, errors.New(`expected a cgroup under the runtime's root as /proc/PID/cgroup shows it, such as "/etl/parse"`)
	case strings.HasPrefix(name, "/sys/fs/cgroup/"):
		return Target{}, errors.New(`leave out where the cgroups are mounted, and write the path as /proc/PID/cgroup shows it, such as "/etl/parse"`)
	}
	return Target{Kind: ControlGroup, Name: name}, nil
}

var (
	unitName  = regexp.MustCompile(`^[\w:.\\-]+(?:@[\w:.\\@-]+)?\.(?:service|slice|scope)$`)
	unitTypes = regexp.MustCompile(`\.(?:service|slice|scope|socket|target|timer|mount|automount|swap|path|device)$`)
)

// parseUnit takes a name with no type for a service, as systemctl does.
func parseUnit(text string) (Target, error) {
	if !unitTypes.MatchString(text) {
		text += ".service"
	}
	if !unitName.MatchString(text) || text == "-.slice" {
		return Target{}, errors.New(`expected one service, slice or scope of systemd, such as "parse.service" or "parse@1.service"`)
	}
	return Target{Kind: Unit, Name: text}, nil
}

// isLocal reports whether the target is a part of one machine, which cannot move.
func (t Target) isLocal() bool { return t.Kind == ControlGroup || t.Kind == Unit }

// checkOneTarget refuses a cgroup or a unit beside any other target.
func checkOneTarget(b *schema.Block) {
	for _, other := range []string{"container", "service", "workload", "selector"} {
		b.Exclusive(other, "cgroup")
		b.Exclusive(other, "unit")
	}
	b.Exclusive("cgroup", "unit")
}

// checkCgroups matches a worker's target with the kind of its nodes, and keeps
// a cgroup or a unit on one.
func (d *decoder) checkCgroups(w *worker) {
	b, kind := w.block, string(w.Target.Kind)
	switch local := w.Target.isLocal(); {
	case !b.Sure("cgroup", "unit"):
	case !local && d.runsOn(w.Worker, Cgroup):
		b.Reject("cgroup", "Worker names no cgroup or unit", `On runtime "cgroup", worker %q needs a cgroup, such as "/%s/%[1]s", or a systemd unit, such as "%[1]s.service".`, w.ID.Worker, w.ID.Topology)
	case !local:
	case d.runsOn(w.Worker, Docker) || d.runsOn(w.Worker, Kubernetes):
		b.Reject(kind, "Wrong runtime for a "+kind, `Only a node with runtime "cgroup" can limit a %s. Change the runtime, or remove %[1]s.`, kind)
	case len(w.Candidates) > 1:
		b.Reject("nodes", "Worker cannot move", "vrb does not move a %s. Say where worker %q is with node, as in node = node.%s.", kind, w.ID.Worker, reference(w.Candidates[0]))
		w.Candidates = nil
	default:
		for _, name := range []string{"migration", "restart", "state_paths", "shared_paths", "before_move", "after_move", "fence", "failover_after", "allow_two_copies"} {
			if b.Valid(name) {
				b.Reject(name, "Worker cannot move", "vrb does not move a %s. Remove %s.", kind, name)
			}
		}
	}
}
