package wiring

import (
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Latest is the latest time at which anything can have been observed for a state.
// It is zero for a simulation that has not begun, which may be given the record
// of one that ran for any length of time.
func Latest(config *lang.Config, statePath string) (time.Time, error) {
	now := time.Now()
	switch begun := exists(worldPath(statePath)); {
	case isReal(config), !begun && !isSimulated(config):
		return now, nil
	case !begun:
		return time.Time{}, nil
	}
	p, err := Open(config, statePath)
	if err != nil {
		return now, err
	}
	if simulated := p.Now(); simulated.After(now) {
		now = simulated
	}
	return now, p.Close()
}
