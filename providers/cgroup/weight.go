package cgroup

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"strconv"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

var _ providers.Weigher = (*Runtime)(nil)

// weightProperty serves on v1 too, where systemd turns it into shares. It hides
// a unit's CPUShares, which counts again once it is unset.
const weightProperty = "CPUWeight"

// SetWeight implements [providers.Weigher].
func (r *Runtime) SetWeight(ctx context.Context, instance record.Instance, to record.Weighting) (err error) {
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case to.Weight < record.LeastWeight || to.Weight > record.MostWeight:
		err = fmt.Errorf("it must be from %d to %d", record.LeastWeight, record.MostWeight)
	case instance.Style == unitStyle:
		err = unit{&r.systemd, instance.ID}.setWeight(ctx, to)
	default:
		err = r.weighGroup(instance, to)
	}
	if err != nil {
		return fmt.Errorf("set the CPU weight of %s %q to %d: %w", instance.Style, instance.Name, to.Weight, err)
	}
	return nil
}

func (g group) weightFile() string {
	if g.unified {
		return cfs.WeightFileV2
	}
	return cfs.SharesFileV1
}

// weighed adds the weight in the cgroup's file. An idle cgroup has none: the kernel refuses it any.
func (g group) weighed(instance record.Instance) record.Instance {
	instance.Parent = path.Join("/", g.parent().dir)
	text, _ := g.read(g.cpu, g.weightFile()) // a weight that cannot be read is left alone
	number, err := strconv.Atoi(text)
	if idle, _ := g.read(g.cpu, cfs.IdleFile); err != nil || idle == "1" {
		return instance
	}
	if instance.Weighting = (record.Weighting{Weight: record.Weight(number), Raw: text}); !g.unified {
		instance.Weighting.Weight = cfs.Shares(number).Weight()
	}
	return instance
}

func (r *Runtime) weighGroup(instance record.Instance, to record.Weighting) error {
	g, err := r.groupOf(instance)
	if err != nil {
		return err
	}
	number := int64(to.Weight)
	if !g.unified {
		number = int64(cfs.SharesOf(to.Weight))
	}
	return g.write(g.weightFile(), cmp.Or(to.Raw, strconv.FormatInt(number, 10)))
}

// weighed takes the weight from the kernel, and the setting behind it from systemd.
func (u unit) weighed(ctx context.Context, g group, instance record.Instance) (record.Instance, error) {
	if instance = g.weighed(instance); !g.has(g.weightFile()) { // systemd adds the controller when it is needed
		instance.Weighting.Weight = record.DefaultWeight
	}
	if instance.Weighting.Weight == 0 {
		return instance, nil
	}
	setting, err := property[uint64](ctx, u, u.ownInterface(), weightProperty)
	if instance.Weighting.Raw = strconv.FormatUint(setting, 10); setting == math.MaxUint64 {
		instance.Weighting.Raw = unsetWeight
	}
	return instance, err
}

const unsetWeight = "unset"

func (u unit) setWeight(ctx context.Context, to record.Weighting) (err error) {
	setting := uint64(to.Weight)
	if to.Raw == unsetWeight {
		setting = math.MaxUint64
	} else if to.Raw != "" {
		if setting, err = strconv.ParseUint(to.Raw, 10, 64); err != nil {
			return err
		}
	}
	if err := u.checkExists(ctx); err != nil {
		return err
	}
	dropIns, err := property[[]string](ctx, u, "Unit", "DropInPaths")
	if err != nil {
		return err
	}
	return u.set(ctx, weightProperty, setting, isLasting(dropIns, weightProperty))
}
