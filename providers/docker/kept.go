package docker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// A container that may have written what no other has is stopped and renamed,
// never removed. Its name ends in its own ID, so any number can be kept.
const keptInfix = ".vrb-kept-"

var _ providers.Keeper = (*Runtime)(nil)

func hasData(c container.InspectResponse, move providers.Move) bool {
	return len(ownVolumes(c.Mounts, move))+len(move.StatePaths) > 0
}

func (r *Runtime) keep(ctx context.Context, move providers.Move, c container.InspectResponse) error {
	const shortID = 12
	name := move.Target.Name + keptInfix + c.ID[:min(len(c.ID), shortID)]
	if c.Name == "/"+name {
		return nil
	}
	if err := r.stop(ctx, record.Instance{ID: c.ID, Name: move.Target.Name}); err != nil {
		return err
	}
	if err := r.removeSuperseded(ctx, move, c); err != nil {
		return err
	}
	return r.check(fmt.Sprintf("rename container %q", move.Target.Name), r.api.ContainerRename(ctx, c.ID, name))
}

// removeSuperseded removes the earlier copies whose data is all in the volumes of a later one.
func (r *Runtime) removeSuperseded(ctx context.Context, move providers.Move, later container.InspectResponse) error {
	earlier, err := r.earlierCopies(ctx, move)
	for _, c := range earlier {
		hasMore := slices.ContainsFunc(ownVolumes(c.Mounts, move), func(m container.MountPoint) bool { return !mounts(later, m.Name) })
		if c.ID != later.ID && !hasMore && len(move.StatePaths) == 0 && !c.State.Running {
			err = cmp.Or(err, r.remove(ctx, c.ID, c.Name))
		}
	}
	return err
}

func mounts(c container.InspectResponse, volume string) bool {
	return slices.ContainsFunc(c.Mounts, func(m container.MountPoint) bool { return m.Name == volume })
}

// earlierCopies gives the target's kept and retired containers, the newest first.
func (r *Runtime) earlierCopies(ctx context.Context, move providers.Move) ([]container.InspectResponse, error) {
	all, err := r.list(ctx, true)
	if err != nil {
		return nil, err
	}
	var copies []container.InspectResponse
	for _, c := range all {
		if strings.HasPrefix(c.name, move.Target.Name+keptInfix) || c.name == move.Target.Name+retiredSuffix {
			found, err := r.describe(ctx, c.id, c.name)
			if err != nil {
				return nil, err
			}
			copies = append(copies, found)
		}
	}
	slices.SortFunc(copies, func(a, b container.InspectResponse) int { return strings.Compare(b.Created, a.Created) })
	return copies, nil
}

// inheritance gives the volumes that a copy with no data of its own takes over
// from the last one that ran here.
func (r *Runtime) inheritance(ctx context.Context, move providers.Move) ([]container.MountPoint, error) {
	earlier, err := r.earlierCopies(ctx, move)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	if earlier[0].State.Running {
		return nil, errLeftRunning(strings.TrimPrefix(earlier[0].Name, "/"))
	}
	return ownVolumes(earlier[0].Mounts, move), nil
}

// mountInherited puts inherited volumes where the engine would make anonymous ones.
func (d design) mountInherited(host *container.HostConfig, inherited []container.MountPoint, move providers.Move) {
	for _, own := range ownVolumes(d.Mounts, move) {
		i := slices.IndexFunc(inherited, func(m container.MountPoint) bool { return m.Destination == own.Destination })
		if i < 0 || d.names(own) {
			continue
		}
		host.Binds = slices.DeleteFunc(slices.Clone(host.Binds), func(bind string) bool { return bind == own.Destination })
		host.Mounts = slices.DeleteFunc(slices.Clone(host.Mounts), func(m mount.Mount) bool { return m.Target == own.Destination })
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: inherited[i].Name, Target: own.Destination})
	}
}

// Kept implements [providers.Keeper].
func (r *Runtime) Kept(ctx context.Context, move providers.Move) (kept []string, err error) {
	earlier, err := r.earlierCopies(ctx, move)
	for _, c := range earlier {
		if strings.Contains(c.Name, keptInfix) {
			parts := []string{fmt.Sprintf("container %q", strings.TrimPrefix(c.Name, "/"))}
			for _, m := range ownVolumes(c.Mounts, move) {
				parts = append(parts, fmt.Sprintf("volume %q", m.Name))
			}
			kept = append(kept, strings.Join(parts, " and "))
		}
	}
	return kept, err
}
