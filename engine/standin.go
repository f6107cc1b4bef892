package engine

import (
	"context"

	"github.com/vrebalance/vrb/lang"
)

// StandIn gives a configuration of the adopted workers, for when theirs cannot be read.
func (e *Engine) StandIn(ctx context.Context) (*lang.Config, error) {
	adoptions, err := e.store.Adoptions(ctx)
	workers := make([]lang.Managed, len(adoptions))
	for i, a := range adoptions {
		workers[i] = lang.Managed{ID: a.Worker, Node: a.Node, Runtime: a.Runtime, Target: a.Target}
	}
	return lang.StandIn(workers), err
}
