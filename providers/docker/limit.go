package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/docker/docker/api/types/container"

	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

// The two ways to limit a container, which Docker refuses to mix.
const (
	cpusStyle  record.LimitStyle = "cpus"  // --cpus
	quotaStyle record.LimitStyle = "quota" // --cpu-quota, and a container with no limit
)

const (
	nanoCPUsPerMillicore = 1_000_000
	defaultPeriod        = 100_000 // µs
	noQuota              = -1      // 0 would mean no change
)

// limitOf rounds a container's limit up to whole millicores. Podman shows both
// styles, but obeys only the quota.
func limitOf(current settings, podman bool) (record.Limit, record.LimitStyle) {
	if current.NanoCPUs > 0 && !podman {
		// Compose counts in a float32, and asks for 1.07 cores as 1,070,000,064.
		const float32Digits = 23
		return record.Limit(cfs.DivideUp(current.NanoCPUs-current.NanoCPUs>>float32Digits, nanoCPUsPerMillicore)), cpusStyle
	}
	return bandwidthOf(current).Limit(), quotaStyle
}

func bandwidthOf(current settings) cfs.Bandwidth {
	return cfs.Bandwidth{Quota: max(current.CPUQuota, 0), Period: cmp.Or(current.CPUPeriod, defaultPeriod)}
}

// SetLimit implements [providers.Runtime]. It takes the style and the period
// from the container as it is now. A stopped container gets the limit for its
// next start.
func (r *Runtime) SetLimit(ctx context.Context, instance record.Instance, limit record.Limit) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	podman, err := r.greet(ctx)
	if err != nil {
		return err
	}
	details, err := r.inspect(ctx, instance.ID, instance.Name)
	if err != nil {
		return err
	}
	step := fmt.Sprintf("set the CPU limit of container %q to %s", instance.Name, limit)
	update, err := updateFor(*details.HostConfig, limit, podman)
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	bandwidth, _ := bandwidthOf(*details.HostConfig).With(limit)
	err = r.local.underBurst(instance.ID, details.State.Pid, bandwidth.Quota, func() error { return r.update(ctx, instance.ID, update, podman) })
	return r.check(step, err)
}

func (r *Runtime) update(ctx context.Context, id string, update container.UpdateConfig, podman bool) error {
	reply, err := r.api.ContainerUpdate(ctx, id, update)
	if podman && isNotFound(err) { // the container was there a moment ago, so it is the route
		err = fmt.Errorf("%w; Podman can change a limit only from version 5.1", err)
	}
	if err != nil {
		return fmt.Errorf("%w%s", err, cfs.BurstAdvice(err.Error()))
	}
	return warningsAsError(reply.Warnings)
}

func updateFor(current settings, limit record.Limit, podman bool) (update container.UpdateConfig, err error) {
	if podman {
		update.RestartPolicy = current.RestartPolicy // it resets one that is left out
	}
	if _, style := limitOf(current, podman); style == cpusStyle {
		update.NanoCPUs, err = nanoCPUsFor(limit)
		return update, err
	}
	// An unset period stays unset, or Docker would refuse --cpus from then on.
	update.CPUPeriod = current.CPUPeriod
	update.CPUQuota, err = quotaFor(limit, bandwidthOf(current))
	return update, err
}

func nanoCPUsFor(limit record.Limit) (int64, error) {
	if limit == record.NoLimit {
		return 0, errors.New("a limit given with --cpus cannot be lifted in Docker; recreate the container without it")
	}
	return int64(limit) * nanoCPUsPerMillicore, nil
}

func quotaFor(limit record.Limit, current cfs.Bandwidth) (int64, error) {
	b, allowed := current.With(limit)
	if !allowed {
		return 0, fmt.Errorf("the kernel allows no less than %s with the container's period of %dµs; raise min_cpu or --cpu-period", b.Least(), b.Period)
	}
	return cmp.Or(b.Quota, noQuota), nil
}

// warningsAsError is needed because an engine that drops a limit only warns.
func warningsAsError(warnings []string) error {
	if len(warnings) == 0 {
		return nil
	}
	text := strings.Join(warnings, " ")
	if strings.Contains(strings.ToLower(text), "cfs") {
		text += " CPU limits need a kernel built with CONFIG_CFS_BANDWIDTH."
	}
	return fmt.Errorf("the engine warned: %s", text)
}
