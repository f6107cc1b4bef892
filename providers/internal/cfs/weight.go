package cfs

import "github.com/vrebalance/vrb/state/record"

// The files of a cgroup's weight.
const (
	SharesFileV1 = "cpu.shares"
	WeightFileV2 = "cpu.weight"
	IdleFile     = "cpu.idle"
)

// Shares are a weight on the scale of cgroup v1.
type Shares int64

// The scale of shares.
const (
	LeastShares   Shares = 2
	DefaultShares Shares = 1024
	MostShares    Shares = 1 << 18
)

// SharesOf keeps a weight's ratio to the default, as systemd does.
func SharesOf(weight record.Weight) Shares {
	return Shares(weight) * DefaultShares / Shares(record.DefaultWeight)
}

// Weight undoes [SharesOf].
func (s Shares) Weight() record.Weight {
	nearest := record.Weight((s*Shares(record.DefaultWeight) + DefaultShares/2) / DefaultShares)
	return min(max(nearest, record.LeastWeight), record.MostWeight)
}
