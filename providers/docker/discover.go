package docker

import (
	"context"

	"github.com/docker/docker/api/types/container"
)

// Running is a container that could be a worker.
type Running struct {
	Name    string
	Image   string
	Service string // Compose's "project/service", or empty
}

// Discover lists the engine's running containers, by name.
func (r *Runtime) Discover(ctx context.Context) ([]Running, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if _, err := r.greet(ctx); err != nil {
		return nil, err
	}
	live, err := r.list(ctx, false)
	var found []Running
	for _, c := range live {
		if c.state == container.StateRunning && c.name != "" {
			found = append(found, Running{Name: c.name, Image: c.image, Service: c.service})
		}
	}
	return found, err
}
