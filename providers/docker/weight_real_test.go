//go:build real

package docker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/state/record"
)

// kernelWeight gives cpu.shares on cgroup v1, and cpu.weight on v2.
func kernelWeight(t *testing.T, id string) string {
	for _, pattern := range []string{"cpu/*/*%s*/cpu.shares", "cpu/*/*/*%s*/cpu.shares", "*/*%s*/cpu.weight"} {
		if found, _ := filepath.Glob("/sys/fs/cgroup/" + fmt.Sprintf(pattern, id)); len(found) > 0 {
			text, err := os.ReadFile(found[0])
			must(t, err)
			return strings.TrimSpace(string(text))
		}
	}
	t.Fatalf("found no cgroup of container %s", id)
	return ""
}

func TestRealWeightsLastThroughARestartAndAreRestored(t *testing.T) { newBed(t).checkWeights(t) }

func (b *bed) checkWeights(t *testing.T, flags ...string) {
	for name, own := range map[string][]string{"plain": nil, "shares": {"--cpu-shares=777", "--cpus=0.5", "--restart=on-failure:3"}} {
		name = b.run(t, name, append(own, flags...)...)
		first := readInstance(t, b.Runtime, name).Instance
		others := func() string {
			return docker(t, "inspect", "-f", "{{.HostConfig.RestartPolicy}}", name) + readInstance(t, b.Runtime, name).Limit.String()
		}
		weight, settings := kernelWeight(t, first.ID), others()

		must(t, b.SetWeight(t.Context(), first, record.Weighting{Weight: 2500}))
		for _, when := range []string{"after the change", "after a restart"} {
			read, actual := readInstance(t, b.Runtime, name).Weighting.Weight, kernelWeight(t, first.ID)
			if read != 2500 || (actual != "2500" && actual != "25600") || others() != settings {
				t.Errorf("%s, %s reads as %d, really has %s, and has %q for %q", when, name, read, actual, others(), settings)
			}
			docker(t, "restart", "-t", "0", name)
		}
		must(t, b.SetWeight(t.Context(), first, first.Weighting))
		if got := kernelWeight(t, first.ID); got != weight {
			t.Errorf("%s came with %s and is left with %s", name, weight, got)
		}
	}
}
