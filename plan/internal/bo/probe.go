package bo

import "github.com/vrebalance/vrb/lang"

// Probe is limits that try one worker with less than the model would give it.
type Probe struct {
	Worker int
	Limits []lang.Millicores
}

// Probe reports false: throttling tells workers apart, and probes saved no CPU beyond that.
func (p *Problem) Probe([]lang.Millicores) (Probe, bool) { return Probe{}, false }
