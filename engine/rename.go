package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// FollowRenames carries out a configuration's moved blocks in the state.
func (e *Engine) FollowRenames(ctx context.Context, config *lang.Config) error {
	// Twice, since a worker's old address may have its topology's old name or its new one.
	for _, moved := range slices.Repeat(config.Moved, 2) {
		if _, err := e.store.Rename(ctx, moved.From, moved.To); err != nil {
			return fmt.Errorf("rename %s to %s: %w", moved.From, moved.To, err)
		}
	}
	return nil
}
