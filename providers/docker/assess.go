package docker

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"

	"github.com/vrebalance/vrb/providers"
)

// Assess implements [providers.Departures].
func (r *Runtime) Assess(ctx context.Context, move providers.Move) (p providers.Portability, err error) {
	old, err := r.describe(ctx, move.Old.ID, move.Old.Name)
	if err != nil {
		return p, err
	}
	image, err := r.api.ImageInspect(ctx, old.Image)
	if err != nil {
		return p, r.failed(fmt.Sprintf("inspect the image of container %q", move.Old.Name), err)
	}
	p.Platform = platform(image.Os, image.Architecture)
	if len(old.HostConfig.PortBindings) > 0 || old.HostConfig.PublishAllPorts {
		p.Caveat = "its published ports will have the new node's address, where they must be free"
	}
	p.Stateless = len(move.StatePaths) == 0 && !slices.ContainsFunc(old.Mounts, func(m container.MountPoint) bool { return holdsData(m, move) })
	p.Immovable, err = r.immovable(ctx, old, move)
	return p, err
}

// platform spells an architecture as images do, where hosts follow uname.
func platform(system, architecture string) string {
	switch {
	case architecture == "":
		return ""
	case architecture == "x86_64":
		architecture = "amd64"
	case architecture == "aarch64":
		architecture = "arm64"
	case architecture == "i386" || architecture == "i686":
		architecture = "386"
	case strings.HasPrefix(architecture, "armv"):
		architecture = "arm"
	}
	return system + "/" + architecture
}

// immovable says why a move would lose data or break the container, if it would.
func (r *Runtime) immovable(ctx context.Context, old container.InspectResponse, move providers.Move) (why string, err error) {
	if why = tiedDown(old); why != "" {
		return why, nil
	}
	for _, m := range old.Mounts {
		if !holdsData(m, move) {
			continue
		}
		if why, err = r.uncopiable(ctx, old.ID, m); err != nil {
			return "", err
		} else if why != "" {
			return fmt.Sprintf("%s; if every node has the same there, add %q to shared_paths", why, m.Destination), nil
		}
	}
	for _, p := range move.StatePaths {
		if why, err = r.unusableStatePath(ctx, old, p); why != "" || err != nil {
			return why, err
		}
	}
	return "", nil
}

func tiedDown(old container.InspectResponse) string {
	switch host := old.HostConfig; {
	case host.AutoRemove:
		return "it was started with --rm, so stopping it would delete it and its data"
	case old.Config.Labels["com.docker.compose.service"] != "":
		return "it belongs to a Compose service, so the next `docker compose up` would start a second copy"
	case len(host.VolumesFrom)+len(host.Links) > 0 || host.NetworkMode.IsContainer() || host.PidMode.IsContainer() || host.IpcMode.IsContainer():
		return "it is linked to another container, or shares its volumes or a namespace"
	default:
		return ""
	}
}

func (r *Runtime) uncopiable(ctx context.Context, id string, m container.MountPoint) (string, error) {
	if m.Type != mount.TypeVolume {
		return fmt.Sprintf("its %s mount at %s would stay behind", m.Type, m.Destination), nil
	}
	if !m.RW {
		return fmt.Sprintf("its volume at %s is read-only, and so cannot be filled on another node", m.Destination), nil
	}
	volume, err := r.api.VolumeInspect(ctx, m.Name)
	if err != nil {
		return "", r.failed(fmt.Sprintf("inspect volume %q", m.Name), err)
	}
	if volume.Driver != "local" || len(volume.Options) > 0 {
		return fmt.Sprintf("its volume at %s is not a plain local one", m.Destination), nil
	}
	users, err := r.api.ContainerList(ctx, container.ListOptions{Filters: filters.NewArgs(filters.Arg("volume", m.Name))})
	if i := slices.IndexFunc(users, func(c container.Summary) bool { return c.ID != id }); i >= 0 {
		return fmt.Sprintf("its volume at %s is also used by container %q", m.Destination, summary{Names: users[i].Names}.name()), nil
	}
	return "", r.check("list containers", err)
}

func (r *Runtime) unusableStatePath(ctx context.Context, old container.InspectResponse, p string) (string, error) {
	inMemory := slices.Collect(maps.Keys(old.HostConfig.Tmpfs))
	for _, m := range old.Mounts {
		if m.Type == mount.TypeTmpfs {
			inMemory = append(inMemory, m.Destination)
		} else if within(m.Destination, p) {
			return "", nil // it goes, or stays, with that mount
		}
	}
	if slices.ContainsFunc(append(inMemory, "/dev"), func(dir string) bool { return within(dir, p) }) {
		return fmt.Sprintf("its state path %s is in memory, and would be lost when it stops", p), nil
	}
	switch stat, err := r.api.ContainerStatPath(ctx, old.ID, p); {
	case isNotFound(err):
		return fmt.Sprintf("its state path %s does not exist", p), nil
	case err != nil:
		return "", r.failed("look at state path "+p, err)
	case stat.Mode&os.ModeSymlink != 0:
		return fmt.Sprintf("its state path %s is a symbolic link; name %s instead", p, stat.LinkTarget), nil
	default:
		return "", nil
	}
}

func isShared(m container.MountPoint, move providers.Move) bool {
	return slices.ContainsFunc(move.SharedPaths, func(shared string) bool { return within(shared, m.Destination) })
}

// within reports whether a path is dir or lies under it.
func within(dir, p string) bool {
	dir, p = path.Clean(dir), path.Clean(p)
	return p == dir || strings.HasPrefix(p, strings.TrimSuffix(dir, "/")+"/")
}

// holdsData reports whether a mount has files that the new node lacks.
func holdsData(m container.MountPoint, move providers.Move) bool {
	return m.Type != mount.TypeTmpfs && !isShared(m, move)
}
