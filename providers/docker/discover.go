package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
)

// Running is a container that could be a worker.
type Running struct {
	Name    string
	Image   string
	Service string // Compose's "project/service", or empty
	Network
}

// Discover lists the engine's running containers, by name.
func (r *Runtime) Discover(ctx context.Context) ([]Running, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if _, err := r.greet(ctx); err != nil {
		return nil, err
	}
	live, err := query[[]networked](ctx, r, "/containers/json?all=false")
	if err != nil {
		return nil, r.failed("list containers", err)
	}
	var own map[string]processes
	if r.local.root != "" {
		own = processesByContainer(r.local.root)
	}
	var found []Running
	here := ownAddresses()
	for _, c := range live {
		running := Running{Name: c.name(), Image: c.Image, Service: c.service()}
		if r.isHere {
			running.Network = c.network(own[c.ID], here)
		}
		if c.State == container.StateRunning && running.Name != "" {
			found = append(found, running)
		}
	}
	slices.SortFunc(found, func(a, b Running) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}
