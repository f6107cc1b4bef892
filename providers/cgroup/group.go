package cgroup

import (
	"fmt"
	"path"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

func (r *Runtime) readGroup(name string) providers.Reading {
	g := r.tree.group(name)
	id, err := g.identity()
	if err != nil {
		return providers.Reading{Err: err}
	}
	instance := record.Instance{ID: id, Name: name, Started: g.started(), Style: fileStyle}
	if !g.has(g.quotaFile()) {
		instance.Resizing.Obstacle = g.obstacle()
	}
	reading := g.inspect(g.weighed(instance))
	// A cgroup that went meanwhile would pass for one with no limit.
	if now, err := g.identity(); err != nil || now != id {
		return providers.Reading{Err: notFoundError(g.String() + " was removed while it was read")}
	}
	return reading
}

func (r *Runtime) limitGroup(instance record.Instance, limit record.Limit) error {
	g, err := r.groupOf(instance)
	if err != nil {
		return err
	}
	return g.setLimit(limit)
}

func (r *Runtime) groupOf(instance record.Instance) (group, error) {
	g := r.tree.group(instance.Name)
	id, err := g.identity()
	if err == nil && id != instance.ID {
		err = notFoundError("it has been removed and made anew")
	}
	return g, err
}

// identity tells a cgroup from an earlier one of its name, which had its own
// limit and counters.
func (g group) identity() (string, error) {
	info, err := g.cpu.Stat(g.dir)
	switch {
	case g.isTop():
		return "", fmt.Errorf("%s is the root itself: name a cgroup under it", g.cpu.Name())
	case isGone(err):
		return "", notFoundError(fmt.Sprintf("%s does not exist: there is no %s", g, g.pathOf("")))
	case err != nil:
		return "", fmt.Errorf("find cgroup %q under %s: %w", g.dir, g.cpu.Name(), cause(err))
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, and a cgroup is a directory", g.pathOf(""))
	}
	return fmt.Sprintf("%s@%d", path.Join("/", g.dir), inode(info)), nil
}

// inspect adds what the kernel knows to an instance. With no file for a quota, it has no limit.
func (g group) inspect(instance record.Instance) providers.Reading {
	counters, uncounted := g.counters()
	var lent record.Maybe[record.Limit]
	switch b, err := g.bandwidth(); {
	case err == nil:
		instance.Limit, lent = g.base(b)
		instance.Resizing.Least = b.Least()
	case !isGone(err):
		return providers.Reading{Err: err}
	}
	instance.Resizing.Most, instance.Resizing.CappedBy = g.ceiling()
	return providers.Reading{
		Instances: []providers.InstanceReading{{
			Instance: instance,
			Counters: record.Maybe[providers.Counters]{Value: counters, Known: uncounted == nil},
			Lent:     lent,
		}},
		Uncounted: uncounted,
	}
}
