package command

import (
	"context"
	"errors"

	"github.com/vrebalance/vrb/state"
)

// opener is one of the ways to open the state: to read it, to change one that
// exists, or to create it if need be.
type opener func(ctx context.Context, path string) (*state.Store, error)

// withStore keeps the state open while use runs. A command that fails leaves
// no empty state of its own making.
func (a *app) withStore(ctx context.Context, open opener, use func(*state.Store) error) error {
	store, err := open(ctx, a.state)
	if err != nil {
		return err
	}
	return closing(store.Close, func() error {
		err := use(store)
		if err != nil {
			_ = store.RemoveIfUnused(context.WithoutCancel(ctx)) // the command's own error matters more
		}
		return err
	})
}

// closing calls release however run ends, by a panic too.
func closing(release, run func() error) (err error) {
	defer func() {
		if failure := release(); failure != nil {
			err = errors.Join(err, failure)
		}
	}()
	return run()
}
