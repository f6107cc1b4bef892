package docker

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/container"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/lang/similar"
	"github.com/vrebalance/vrb/providers"
)

// listed is an entry in an engine's list of containers.
type listed struct {
	id      string
	name    string
	image   string
	service string // "project/service", or empty
	state   container.ContainerState
}

// summary is what vrb needs of such an entry, as the engine sends it.
type summary struct {
	ID     string `json:"Id"`
	Names  []string
	Image  string
	State  container.ContainerState
	Labels struct {
		Project string `json:"com.docker.compose.project"`
		Service string `json:"com.docker.compose.service"`
		OneOff  string `json:"com.docker.compose.oneoff"`
	}
}

// list gives the engine's containers by name: the live ones, or all.
func (r *Runtime) list(ctx context.Context, all bool) ([]listed, error) {
	summaries, err := query[[]summary](ctx, r, "/containers/json?all="+strconv.FormatBool(all))
	if err != nil {
		return nil, r.failed("list containers", err)
	}
	containers := make([]listed, len(summaries))
	for i, summary := range summaries {
		containers[i] = listed{id: summary.ID, name: summary.name(), image: summary.Image, service: summary.service(), state: summary.State}
	}
	slices.SortFunc(containers, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	return containers, nil
}

// name passes over the aliases that links add, such as "/web/db".
func (s summary) name() string {
	for _, name := range s.Names {
		if name = strings.TrimPrefix(name, "/"); !strings.Contains(name, "/") {
			return name
		}
	}
	return ""
}

// service counts the containers of `docker compose run` as no service's.
func (s summary) service() string {
	if s.Labels.Project == "" || s.Labels.Service == "" || strings.EqualFold(s.Labels.OneOff, "true") {
		return ""
	}
	return s.Labels.Project + "/" + s.Labels.Service
}

// nameAs is the name by which a kind of target knows the container, if any.
func (c listed) nameAs(kind lang.TargetKind) string {
	switch kind {
	case lang.Container:
		return c.name
	case lang.Service:
		return c.service
	default:
		return ""
	}
}

// members picks a target's containers by exact name. The engine's own look-up
// is no use here, since it takes a name such as "db" for the start of an ID.
func members(target lang.Target, containers []listed) []listed {
	var found []listed
	for _, c := range containers {
		if name := c.nameAs(target.Kind); name != "" && name == target.Name {
			found = append(found, c)
		}
	}
	return found
}

// absence says why a target has no running container, given all that exist.
func absence(target lang.Target, containers []listed) error {
	found := members(target, containers)
	if slices.ContainsFunc(containers, func(c listed) bool { return c.name == target.Name+retiredSuffix }) && len(found) == 0 {
		return notFoundError(fmt.Sprintf("container %q has been moved to another node", target.Name))
	}
	if len(found) == 0 {
		return notFoundError(fmt.Sprintf("%s %q does not exist%s", target.Kind, target.Name, suggestion(target, containers)))
	}
	states := make([]string, len(found))
	for i, c := range found {
		states[i] = fmt.Sprintf("container %q %s", c.name, stateInWords(c.state))
	}
	message := strings.Join(states, ", ")
	if target.Kind == lang.Service {
		message = fmt.Sprintf("service %q has no running replica: %s", target.Name, message)
	}
	if slices.ContainsFunc(found, listed.willResume) {
		return fmt.Errorf("%s; try again once it runs", message)
	}
	return notFoundError(message)
}

// willResume tells a container that is away for a while from one that is gone.
func (c listed) willResume() bool {
	return c.state == container.StatePaused || c.state == container.StateRestarting || c.state == container.StateRunning
}

func stateInWords(state container.ContainerState) string {
	switch state {
	case container.StateCreated:
		return "has never been started"
	case container.StateExited:
		return "is stopped"
	case container.StateRemoving:
		return "is being removed"
	case container.StateRunning:
		return "has only just started"
	default:
		return "is " + state
	}
}

// suggestion offers near names, and the service that a worker is named after.
func suggestion(target lang.Target, containers []listed) string {
	var names []string
	for _, c := range containers {
		if target.Kind == lang.Container && strings.HasSuffix(c.service, "/"+target.Name) {
			return fmt.Sprintf("; for the Compose service of that name, set service = %q", c.service)
		}
		if name := c.nameAs(target.Kind); name != "" {
			names = append(names, name)
		}
	}
	if near := similar.Near(target.Name, names); len(near) > 0 {
		return "; did you mean " + strings.Join(near, " or ") + "?"
	}
	if len(names) > 0 {
		return "; the engine has " + strings.Join(similar.Closest(target.Name, names), ", ")
	}
	return ""
}

// notFoundError is [providers.ErrNotFound] in more exact words.
type notFoundError string

func (e notFoundError) Error() string { return string(e) }
func (notFoundError) Unwrap() error   { return providers.ErrNotFound }
