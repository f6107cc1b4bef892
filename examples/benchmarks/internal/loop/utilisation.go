package loop

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// Utilisation gives each worker its peak use in five intervals, over a target.
func Utilisation(target float64, interval time.Duration) Rule {
	const kept = 5
	return Rule{Every: interval, Next: eachAlone(func() func(Tick) cgroup.Millicores {
		uses := make([]cgroup.Millicores, kept)
		return func(t Tick) cgroup.Millicores {
			uses = append(uses[1:], t.Use)
			return slices.Max(uses) / cgroup.Millicores(target)
		}
	})}
}
