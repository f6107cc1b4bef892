package docker

import (
	"testing"

	"github.com/docker/docker/api/types"

	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

func TestTheScaleFollowsTheOCIRuntime(t *testing.T) {
	for _, c := range []struct {
		cgroups, name, version string
		want                   scale
	}{
		{"1", "runc", "1.4.0", asShares},
		{"2", "runc", "1.1.5+ds1", linear},
		{"2", "runc", "1.3.1", linear},
		{"2", "runc", "1.3.2", curved},
		{"2", "OCI Runtime (crun)", "crun version 1.8.1\ncommit: f8a096b", linear},
		{"2", "OCI Runtime (crun)", "crun version 1.23\ncommit: 4f1c2d0", curved},
		{"2", "youki", "0.5.0", curved},
	} {
		components := []types.ComponentVersion{{Name: "containerd", Version: "1.0.0"}, {Name: c.name, Version: c.version}}
		if got := scaleOf(c.cgroups, components); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}

// The figures are those that runc's users have reported.
func TestSharesComeToWhatRuncMakesOfThem(t *testing.T) {
	for shares, want := range map[cfs.Shares][2]record.Weight{2: {1, 1}, 1024: {39, 100}, 2000: {77, 170}, 262144: {10000, 10000}} {
		if got := [2]record.Weight{linear.weight(shares), curved.weight(shares)}; got != want {
			t.Errorf("%d shares come to %v, want %v", shares, got, want)
		}
	}
}

func TestEveryWeightHasShares(t *testing.T) {
	for _, s := range []scale{asShares, linear, curved} {
		for weight := record.LeastWeight; weight <= record.MostWeight; weight++ {
			if shares := s.shares(weight); s.weight(shares) != weight || shares < cfs.LeastShares || shares > cfs.MostShares {
				t.Fatalf("on scale %d, a weight of %d is %d shares, which are %d", s, weight, shares, s.weight(shares))
			}
		}
	}
}
