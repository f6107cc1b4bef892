package cgroup

import (
	"errors"
	"fmt"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
)

func (g group) reader() cfs.Reader {
	return cfs.Reader{Name: g.String(), Unified: g.unified, Read: g.readAnywhere}
}

func (g group) quotaFile() string { return g.reader().QuotaFile() }

func (g group) bandwidth() (cfs.Bandwidth, error) { return g.reader().Bandwidth() }

// counters has no periods for a cgroup outside the cpu controller, which nothing throttles.
func (g group) counters() (providers.Counters, error) {
	c, err := g.reader().Counters()
	c.NoThrottling = c.NoThrottling && g.has(g.quotaFile())
	return c, err
}

// readAnywhere reads a file under the controller that has it.
func (g group) readAnywhere(file string) (string, error) {
	if file == cfs.UsageFileV1 {
		return g.readUsage()
	}
	text, err := g.read(g.cpu, file)
	if file == cfs.StatFile && !g.unified && isGone(err) { // it may be under cpuacct alone
		return "", nil
	}
	return text, err
}

func (g group) readUsage() (string, error) {
	if g.usage == nil {
		return "", errors.New("the cpuacct controller is not mounted, or has no cgroup at the runtime's root")
	}
	text, err := g.read(g.usage, cfs.UsageFileV1)
	if err != nil {
		return "", fmt.Errorf("%w; on cgroup v1 a worker must be in the same cgroup under cpuacct as under cpu, which for a unit takes CPUAccounting=yes", err)
	}
	return text, nil
}
