package wiring

import (
	"context"

	"github.com/vrebalance/vrb/state/record"
)

// silent is the meter of a topology with no metrics block. That is no failure:
// the plan says what it means.
type silent struct{}

func (silent) Measure(context.Context) (record.Traffic, error) { return record.Traffic{}, nil }
