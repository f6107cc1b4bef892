package engine

import (
	"context"
	"fmt"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// lead asks to be the one watch that acts on some workers. It holds those that
// this one must leave alone for now, and says why.
func (r *runtimes) lead(ctx context.Context, workers roster) (holds []record.Hold, why problemList) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	batches := batchesOf(workers)
	refusals := make([][]error, len(batches))
	concurrently(len(batches), func(i int) {
		runtime, _ := r.get(batches[i].at) // the workers of one that fails cannot be read, and so are held
		if leader, elects := runtime.(providers.Leader); elects {
			refusals[i] = leader.Lead(ctx, batches[i].targets)
		}
	})
	for i, batch := range batches {
		for j, err := range refusals[i] {
			if err != nil {
				holds = append(holds, record.Hold{Target: lang.Address(batch.workers[j]), Kind: record.LeasedElsewhere, Why: "is another watch's to change"})
				why.add(theLease, fmt.Errorf("standing by, because %w", err))
			}
		}
	}
	return holds, why
}
