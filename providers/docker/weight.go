package docker

import (
	"context"
	"fmt"
	"strconv"

	"github.com/docker/docker/api/types/container"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Weigher = (*Runtime)(nil)

// SetWeight implements [providers.Weigher]. An update cannot unset shares, so a
// container that had none gets those that come to the default weight.
func (r *Runtime) SetWeight(ctx context.Context, instance record.Instance, to record.Weighting) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	step := fmt.Sprintf("set the CPU weight of container %q to %d", instance.Name, to.Weight)
	if to.Weight < record.LeastWeight || to.Weight > record.MostWeight {
		return fmt.Errorf("%s: it must be from %d to %d", step, record.LeastWeight, record.MostWeight)
	}
	podman, err := r.greet(ctx)
	if err != nil {
		return err
	}
	scale, err := r.learnScale(ctx)
	if err != nil {
		return err
	}
	details, err := r.inspect(ctx, instance.ID, instance.Name)
	if err != nil {
		return err
	}
	var update container.UpdateConfig
	if update.CPUShares, _ = strconv.ParseInt(to.Raw, 10, 64); update.CPUShares == 0 {
		update.CPUShares = int64(scale.shares(to.Weight))
	}
	if podman {
		update.RestartPolicy = details.HostConfig.RestartPolicy // it resets one that is left out
	}
	if err := r.update(ctx, instance.ID, update, podman); err != nil {
		return r.failed(step, err)
	}
	r.local.noteWeighting(instance.ID, scale.weighting(cfs.Shares(update.CPUShares)))
	return nil
}

func (s scale) weighting(shares cfs.Shares) record.Weighting {
	return record.Weighting{Weight: s.weight(shares), Raw: strconv.FormatInt(int64(shares), 10)}
}

// weighed asks for the scale only if the container has shares, as few do.
func (r *Runtime) weighed(ctx context.Context, instance record.Instance, current settings) (record.Instance, error) {
	switch instance.Parent = current.CgroupParent; instance.Parent {
	case "", "/docker", "system.slice":
		instance.Parent = "the engine's default cgroup"
	}
	if current.CPUShares == 0 {
		instance.Weighting = record.Weighting{Weight: record.DefaultWeight}
		return instance, nil
	}
	scale, err := r.learnScale(ctx)
	instance.Weighting = scale.weighting(current.CPUShares)
	return instance, err
}

func (r *Runtime) learnScale(ctx context.Context) (scale, error) {
	if known := r.scale.Load(); known != nil {
		return *known, nil
	}
	info, err := r.api.Info(ctx)
	if err != nil {
		return 0, r.failed("describe the host", err)
	}
	version, err := r.api.ServerVersion(ctx)
	if err != nil {
		return 0, r.failed("ask for its version", err)
	}
	found := scaleOf(info.CgroupVersion, version.Components)
	r.scale.Store(&found)
	return found, nil
}

// noteWeighting keeps [local.recall] from giving the weight from before a change.
func (l *local) noteWeighting(id string, weighting record.Weighting) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, found := l.containers[id]; found {
		known.inspected.Weighting = weighting
		l.containers[id] = known
	}
}
