package simulator

import (
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/simulator/internal/machine"
)

// NewScripted is [New] with no chance in the load, so that the same load can be
// put to a real kernel. Each source of a topology named in due offers a batch at
// each of its times, which are in order, and every batch costs exactly its mean.
// A new configuration ends the script.
func NewScripted(config *lang.Config, due map[string][]time.Duration) (*World, error) {
	spec, err := machine.Describe(config)
	if err != nil {
		return nil, err
	}
	for i, topology := range spec.Topologies {
		spec.Topologies[i].Script = due[topology.Name]
	}
	return newWorld(spec, config.Pricing), nil
}
