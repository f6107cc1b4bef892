package providers

import (
	"context"

	"github.com/vrebalance/vrb/state/record"
)

// Weigher is a [Runtime] whose instances have a CPU weight. Read gives each its
// Weighting, with [record.DefaultWeight] where none was set, and its Parent.
type Weigher interface {
	Runtime
	// SetWeight asks for one instance's weight to change: to exactly what Read once
	// gave, if Raw is set. A stopped instance gets it for its next start, and a
	// move's copy has that of its original. Callers read the value back.
	SetWeight(ctx context.Context, instance record.Instance, to record.Weighting) error
}
