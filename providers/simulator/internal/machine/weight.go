package machine

import (
	"cmp"

	"github.com/vrebalance/vrb/state/record"
)

// Weight is the worker's claim on a crowded node.
func (w *Worker) Weight() record.Weight { return cmp.Or(w.Weighted, record.DefaultWeight) }

// SetWeight takes effect at once.
func (w *Worker) SetWeight(weight record.Weight) { w.Weighted, w.node.cpu.divided = weight, false }

// claimPerThread is a whole number, so that a sum of claims does not depend on their order.
func (w *Worker) claimPerThread() int64 { return (int64(w.Weight()) << 20) / int64(w.running) }
