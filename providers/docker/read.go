package docker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/docker/docker/api/types/container"
	"golang.org/x/sync/errgroup"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// maxConcurrentReads is high because older engines answer requests for
// counters only once a second, all together.
const maxConcurrentReads = 64

// Read implements [providers.Runtime]. A container that is paused or
// restarting has an error too, but not [providers.ErrNotFound].
func (r *Runtime) Read(ctx context.Context, targets []lang.Target) ([]providers.Reading, error) {
	return r.read(ctx, targets, r.readContainer)
}

// ReadLimits implements [providers.LimitReader].
func (r *Runtime) ReadLimits(ctx context.Context, targets []lang.Target) ([]providers.Reading, error) {
	return r.read(ctx, targets, r.readLimit)
}

// containerReader reads one container that was listed as running.
type containerReader func(ctx context.Context, c listed, podman bool) (providers.InstanceReading, error)

func (r *Runtime) read(ctx context.Context, targets []lang.Target, readOne containerReader) ([]providers.Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	podman, err := r.greet(ctx)
	if err != nil {
		return nil, err
	}
	live, err := r.list(ctx, false)
	if err != nil {
		return nil, err
	}
	r.local.keepOnly(live)
	// Stopped containers pile up, so they are listed only to explain an absence.
	listAll := sync.OnceValues(func() ([]listed, error) { return r.list(ctx, true) })
	readings := make([]providers.Reading, len(targets))
	for i, replicas := range readMembers(ctx, targets, live, podman, readOne) {
		if readings[i] = combine(replicas); readings[i].Err != nil || len(readings[i].Instances) > 0 {
			continue
		}
		all, err := listAll()
		if err != nil {
			return nil, err
		}
		readings[i].Err = absence(targets[i], all)
	}
	return readings, nil
}

// replica is the outcome of reading one container.
type replica struct {
	providers.InstanceReading
	err error
}

// readMembers reads the running containers of each target, all at once.
func readMembers(ctx context.Context, targets []lang.Target, live []listed, podman bool, readOne containerReader) [][]replica {
	var group errgroup.Group
	group.SetLimit(maxConcurrentReads)
	replicas := make([][]replica, len(targets))
	for i, target := range targets {
		found := slices.DeleteFunc(members(target, live), func(c listed) bool { return c.state != container.StateRunning })
		replicas[i] = make([]replica, len(found))
		for j, c := range found {
			group.Go(func() error {
				replicas[i][j].InstanceReading, replicas[i][j].err = readOne(ctx, c, podman)
				return nil
			})
		}
	}
	_ = group.Wait() // each error stays with its replica
	return replicas
}

// combine leaves out replicas that do not run. One that cannot be read spoils
// the reading, since it may be the busiest.
func combine(replicas []replica) providers.Reading {
	var reading providers.Reading
	for _, replica := range replicas {
		if replica.err == nil {
			reading.Instances = append(reading.Instances, replica.InstanceReading)
		} else if !errors.Is(replica.err, providers.ErrNotFound) {
			return providers.Reading{Err: replica.err}
		}
	}
	return reading
}

// readContainer asks the engine for counters only if the cgroup is out of sight.
func (r *Runtime) readContainer(ctx context.Context, c listed, podman bool) (providers.InstanceReading, error) {
	if reading, current := r.local.recall(c); current {
		return reading, nil
	}
	if r.local.root != "" {
		instance, pid, err := r.instance(ctx, c, podman)
		if err != nil {
			return providers.InstanceReading{}, err
		}
		if reading := r.local.learn(instance, pid); reading.Counters.Known {
			return reading, nil
		}
	}
	return r.askEngine(ctx, c, podman)
}

// askEngine takes the counters first: they can be a second in coming, and the
// limit should be the newer of the two.
func (r *Runtime) askEngine(ctx context.Context, c listed, podman bool) (providers.InstanceReading, error) {
	counters := r.counters(ctx, c.id)
	reading, err := r.readLimit(ctx, c, podman)
	// Counters from before the start are those of the last run.
	if err == nil && counters.Known && !counters.Value.At.Before(reading.Started) {
		counters.Value.NoThrottling = podman // it always reports 0
		reading.Counters = counters
	}
	return reading, err
}

func (r *Runtime) readLimit(ctx context.Context, c listed, podman bool) (providers.InstanceReading, error) {
	instance, pid, err := r.instance(ctx, c, podman)
	if err != nil {
		return providers.InstanceReading{}, err
	}
	return providers.InstanceReading{Instance: instance, Lent: r.local.learn(instance, pid).Lent}, nil
}

func (r *Runtime) instance(ctx context.Context, c listed, podman bool) (instance record.Instance, pid int, err error) {
	details, err := r.inspect(ctx, c.id, c.name)
	if err != nil {
		return instance, 0, err
	}
	if details.State.Status != container.StateRunning {
		return instance, 0, providers.ErrNotFound
	}
	limit, style := limitOf(*details.HostConfig, podman)
	instance = record.Instance{ID: c.id, Name: c.name, Started: details.State.StartedAt.UTC(), Limit: limit, Style: style}
	instance.Resizing.Least = bandwidthOf(*details.HostConfig).Least()
	instance, err = r.weighed(ctx, instance, *details.HostConfig)
	return instance, details.State.Pid, err
}
