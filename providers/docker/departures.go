package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// What is added to a worker's name to name its other containers.
const (
	retiredSuffix = ".vrb-retired"
	standbySuffix = ".vrb-standby"
)

const removalPoll = 100 * time.Millisecond

// Stop implements [providers.Departures].
func (r *Runtime) Stop(ctx context.Context, move providers.Move) error { return r.stop(ctx, move.Old) }

// stop waits for the container's own stop timeout.
func (r *Runtime) stop(ctx context.Context, instance record.Instance) error {
	if err := r.setPolicy(ctx, instance.ID, instance.Name, container.RestartPolicy{Name: container.RestartPolicyDisabled}); err != nil {
		return err
	}
	found, err := r.describe(ctx, instance.ID, instance.Name)
	if err != nil {
		return err
	}
	providers.Progress(ctx, stopTimeoutOf(found))
	defer providers.Progress(ctx, 0)
	return r.check(fmt.Sprintf("stop container %q", instance.Name), r.api.ContainerStop(ctx, instance.ID, container.StopOptions{}))
}

func stopTimeoutOf(c container.InspectResponse) time.Duration {
	const usual, endless = 10 * time.Second, 5 * time.Minute
	switch seconds := c.Config.StopTimeout; {
	case seconds == nil:
		return usual
	case *seconds < 0:
		return endless
	default:
		return time.Duration(*seconds) * time.Second
	}
}

// Resume implements [providers.Departures]. It stops a container that runs and
// starts it again, since a Stop whose caller died may still be under way.
func (r *Runtime) Resume(ctx context.Context, move providers.Move) error {
	err := r.Stop(ctx, move)
	if err == nil {
		err = r.setPolicy(ctx, move.Old.ID, move.Old.Name, policyIn(move.Memo))
	}
	if err != nil {
		return err
	}
	return r.check(fmt.Sprintf("start container %q", move.Old.Name), r.api.ContainerStart(ctx, move.Old.ID, container.StartOptions{}))
}

// Retire implements [providers.Departures].
func (r *Runtime) Retire(ctx context.Context, move providers.Move) error {
	if err := r.Stop(ctx, move); errors.Is(err, providers.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	old, err := r.describe(ctx, move.Old.ID, move.Old.Name)
	if err != nil {
		return err
	}
	if !move.Copies && hasData(old, move) {
		return r.keep(ctx, move, old)
	}
	name := move.Target.Name + retiredSuffix
	earlier, err := r.named(ctx, name)
	if err != nil || earlier == move.Old.ID {
		return err
	}
	if earlier != "" { // its named volumes may be this container's now, and so stay
		if err := r.remove(ctx, earlier, name); err != nil {
			return err
		}
	}
	return r.check(fmt.Sprintf("rename container %q", move.Old.Name), r.api.ContainerRename(ctx, move.Old.ID, name))
}

func (r *Runtime) setPolicy(ctx context.Context, id, name string, policy container.RestartPolicy) error {
	if _, err := r.greet(ctx); err != nil {
		return err
	}
	current, err := r.inspect(ctx, id, name)
	if err != nil || current.HostConfig.RestartPolicy == policy {
		return err
	}
	_, err = r.api.ContainerUpdate(ctx, id, container.UpdateConfig{RestartPolicy: policy})
	return r.check(fmt.Sprintf("set the restart policy of container %q", name), err)
}

// named gives the ID of the container with exactly that name, or "".
func (r *Runtime) named(ctx context.Context, name string) (string, error) {
	if _, err := r.greet(ctx); err != nil {
		return "", err
	}
	all, err := r.list(ctx, true)
	if i := slices.IndexFunc(all, func(c listed) bool { return c.name == name }); i >= 0 {
		return all[i].id, nil
	}
	return "", err
}

func (r *Runtime) removeNamed(ctx context.Context, name string) error {
	id, err := r.named(ctx, name)
	if err != nil || id == "" {
		return err
	}
	return r.remove(ctx, id, name)
}

// remove takes the container's anonymous volumes with it. It waits out a removal
// that is already under way, as for a caller that has died.
func (r *Runtime) remove(ctx context.Context, id, name string) error {
	for deadline := time.Now().Add(writeTimeout); ; time.Sleep(removalPoll) {
		err := r.api.ContainerRemove(ctx, id, container.RemoveOptions{RemoveVolumes: true, Force: true})
		if isNotFound(err) {
			return nil
		}
		if !isConflict(err) || time.Now().After(deadline) {
			return r.check(fmt.Sprintf("remove container %q", name), err)
		}
	}
}
