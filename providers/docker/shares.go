package docker

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"

	"github.com/docker/docker/api/types"

	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

// scale is what an engine's shares come to in the kernel. The API takes only
// shares, and on cgroup v2 the OCI runtime makes a weight of them in one of two ways.
type scale int

const (
	asShares scale = iota // cgroup v1
	linear                // 1024 shares are a weight of only 39
	curved                // 1024 shares are the default weight
)

// curvedSince has the first version of each OCI runtime that is not linear.
var curvedSince = map[string][]int{"runc": {1, 3, 2}, "crun": {1, 23, 0}}

// ociRuntime finds "runc 1.1.12" from Docker, and "crun version 1.21" from Podman.
var ociRuntime = regexp.MustCompile(`\b(runc|crun)(?: version)? v?(\d+\.\d+(?:\.\d+)?)`)

func scaleOf(cgroupVersion string, components []types.ComponentVersion) scale {
	if cgroupVersion != "2" {
		return asShares
	}
	for _, c := range components {
		if found := ociRuntime.FindStringSubmatch(c.Name + " " + c.Version); found != nil {
			version := make([]int, 3)
			_, _ = fmt.Sscanf(found[2], "%d.%d.%d", &version[0], &version[1], &version[2]) // the last may be missing
			if slices.Compare(version, curvedSince[found[1]]) < 0 {
				return linear
			}
		}
	}
	return curved
}

func (s scale) weight(shares cfs.Shares) record.Weight {
	switch {
	case s == asShares:
		return shares.Weight()
	case shares <= cfs.LeastShares:
		return record.LeastWeight
	case shares >= cfs.MostShares:
		return record.MostWeight
	case s == linear:
		return record.LeastWeight + record.Weight((shares-cfs.LeastShares)*cfs.Shares(record.MostWeight-record.LeastWeight)/(cfs.MostShares-cfs.LeastShares))
	default: // a parabola through the least, the default and the most, on logarithmic scales
		bits := math.Log2(float64(shares))
		return record.Weight(math.Ceil(math.Pow(10, (bits-1)*(bits+126)/612)))
	}
}

// shares are the most that come to a weight.
func (s scale) shares(weight record.Weight) cfs.Shares {
	if s == asShares {
		return cfs.SharesOf(weight)
	}
	return cfs.Shares(sort.Search(int(cfs.MostShares), func(n int) bool { return s.weight(cfs.Shares(n+1)) > weight }))
}
