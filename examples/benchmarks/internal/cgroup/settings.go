package cgroup

import (
	"math"
	"time"
)

// Period is the kernel's default, which every group here keeps.
const Period = 100 * time.Millisecond

// Millicores is a limit or a use of CPU.
type Millicores float64

// Unlimited is the limit of a group that has none.
const Unlimited Millicores = 0

// Rate is the CPU that gives so much time in a window.
func Rate(cpu, window time.Duration) Millicores {
	return 1000 * Millicores(cpu) / Millicores(window)
}

func (m Millicores) microsecondsAPeriod() int64 {
	return int64(math.Round(float64(m) / 1000 * float64(Period.Microseconds())))
}

// SetLimit also refills the period's budget. The kernel refuses a limit below
// the burst, or below 10m.
func (g *Group) SetLimit(limit Millicores) error {
	file, none := "cpu.cfs_quota_us", "-1"
	if g.unified {
		file, none = "cpu.max", "max"
	}
	if limit == Unlimited {
		return g.write(file, none)
	}
	return g.write(file, limit.microsecondsAPeriod())
}

// SetBurst lets the group bank unused quota, up to one period at this rate.
// The kernel refuses a burst above the limit.
func (g *Group) SetBurst(burst Millicores) error {
	if g.unified {
		return g.write("cpu.max.burst", burst.microsecondsAPeriod())
	}
	return g.write("cpu.cfs_burst_us", burst.microsecondsAPeriod())
}

// Weight is a claim on a crowded node against a group's siblings, on version 2's scale.
type Weight int

// The range of weights, and that of a new group.
const (
	LeastWeight   Weight = 1
	DefaultWeight Weight = 100
	MostWeight    Weight = 10000
)

// SetWeight scales the weight to shares on version 1.
func (g *Group) SetWeight(w Weight) error {
	if g.unified {
		return g.write("cpu.weight", w)
	}
	const defaultShares = 1024
	return g.write("cpu.shares", w*defaultShares/DefaultWeight)
}
