package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"

	"github.com/vrebalance/vrb/providers"
)

// A volume can be removed only after its container, and then nothing shows that
// it was vrb's to remove. So it first gets a tag, which is an empty volume named
// after it, and a process that dies in between leaves the next one that.
const (
	tagSuffix = ".vrb-to-remove"
	// tagLabel names the worker, and createdLabel tells the volume from a later one of its name.
	tagLabel     = "vrb.to-remove-of"
	createdLabel = "vrb.created"
)

// Sweep implements [providers.Mover].
func (r *Runtime) Sweep(ctx context.Context, move providers.Move) error {
	if err := r.removeNamed(ctx, move.Target.Name+standbySuffix); err != nil || !move.Copies {
		return err
	}
	return r.removeRetired(ctx, move)
}

func (r *Runtime) removeRetired(ctx context.Context, move providers.Move) error {
	name := move.Target.Name + retiredSuffix
	return r.removeLeftover(ctx, move, name, func(retired container.InspectResponse) error {
		if retired.State.Running {
			return errLeftRunning(name)
		}
		return nil
	})
}

func errLeftRunning(name string) error {
	return fmt.Errorf("container %q, which an earlier move left, is running: stop it or rename it", name)
}

// freeName removes a container that an earlier move made and never started. The
// engine may finish making one after its caller has died and the move is undone.
func (r *Runtime) freeName(ctx context.Context, move providers.Move) error {
	return r.removeLeftover(ctx, move, move.Target.Name, func(found container.InspectResponse) error {
		if found.Config.Labels[moveLabel] == "" || found.State.Status != container.StateCreated {
			return fmt.Errorf("a container called %q is already there: remove it or rename it", move.Target.Name)
		}
		return nil
	})
}

// removeLeftover removes a container, if there is one and no objection to it.
// It keeps the volumes that are shared, or that another container has.
func (r *Runtime) removeLeftover(ctx context.Context, move providers.Move, name string, objection func(container.InspectResponse) error) error {
	found, err := r.describeNamed(ctx, name)
	if errors.Is(err, providers.ErrNotFound) {
		return r.removeTagged(ctx, move)
	} else if err != nil {
		return err
	}
	if err := objection(found); err != nil {
		return err
	}
	if err := r.tag(ctx, move, ownVolumes(found.Mounts, move)); err != nil {
		return err
	}
	if err := r.remove(ctx, found.ID, name); err != nil {
		return err
	}
	return r.removeTagged(ctx, move)
}

func (r *Runtime) describeNamed(ctx context.Context, name string) (container.InspectResponse, error) {
	id, err := r.named(ctx, name)
	if err != nil || id == "" {
		return container.InspectResponse{}, cmp.Or(err, providers.ErrNotFound)
	}
	return r.describe(ctx, id, name)
}

func (r *Runtime) tag(ctx context.Context, move providers.Move, volumes []container.MountPoint) error {
	for _, m := range volumes {
		found, err := r.api.VolumeInspect(ctx, m.Name)
		if err == nil {
			labels := map[string]string{tagLabel: move.Target.Name, createdLabel: found.CreatedAt}
			_, err = r.api.VolumeCreate(ctx, volume.CreateOptions{Name: m.Name + tagSuffix, Labels: labels})
		}
		if err != nil && !isNotFound(err) {
			return r.failed(fmt.Sprintf("mark volume %q for removal", m.Name), err)
		}
	}
	return nil
}

func (r *Runtime) removeTagged(ctx context.Context, move providers.Move) error {
	tags, err := r.api.VolumeList(ctx, volume.ListOptions{Filters: filters.NewArgs(filters.Arg("label", tagLabel+"="+move.Target.Name))})
	if err != nil {
		return r.failed("list volumes", err)
	}
	for _, tag := range tags.Volumes {
		name := strings.TrimSuffix(tag.Name, tagSuffix)
		found, err := r.api.VolumeInspect(ctx, name)
		if err == nil && found.CreatedAt == tag.Labels[createdLabel] {
			err = r.api.VolumeRemove(ctx, name, false)
		}
		if err == nil || isNotFound(err) || isConflict(err) {
			err = r.api.VolumeRemove(ctx, tag.Name, true)
		}
		if err != nil {
			return r.failed(fmt.Sprintf("remove volume %q", name), err)
		}
	}
	return nil
}

// ownVolumes are those whose data moves with the container.
func ownVolumes(mounts []container.MountPoint, move providers.Move) []container.MountPoint {
	return slices.DeleteFunc(slices.Clone(mounts), func(m container.MountPoint) bool { return m.Type != mount.TypeVolume || isShared(m, move) })
}
