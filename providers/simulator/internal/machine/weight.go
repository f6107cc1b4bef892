package machine

// claimPerThread is a whole number, so that a sum of claims does not depend on their order.
func (w *Worker) claimPerThread() int64 { return 1 << 20 / int64(w.running) }
