package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

func (a *app) stateCommand() *cobra.Command {
	list := &cobra.Command{
		Use:     "list [ADDRESS...]",
		Short:   "List the workers that vrb has adopted",
		Example: "vrb state list\nvrb state list topology.etl",
		RunE:    func(c *cobra.Command, args []string) error { return a.listState(c.Context(), args) },
	}
	show := &cobra.Command{
		Use:     "show [ADDRESS...]",
		Short:   "Show adopted workers, with the limits that destroy would restore",
		Example: "vrb state show topology.etl.worker.parse",
		RunE:    func(c *cobra.Command, args []string) error { return a.showState(c.Context(), args) },
	}
	remove := &cobra.Command{
		Use:   "rm ADDRESS...",
		Short: "Forget adopted workers, leaving their limits as they are",
		Long: "Forget adopted workers, leaving their limits as they are. Their observations stay.\n" +
			"The next apply adopts again any that is still in the configuration.",
		Example: "vrb state rm topology.etl.worker.parse",
		Args:    arguments(1, unlimited),
		RunE:    func(c *cobra.Command, args []string) error { return a.removeState(c.Context(), args) },
	}
	backup := &cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy the state to a new file, even while watch runs",
		Example: "vrb state backup monday.db\nvrb -state monday.db history",
		Args:    arguments(1, 1),
		RunE:    func(c *cobra.Command, args []string) error { return a.backUpState(c.Context(), args[0]) },
	}
	for _, command := range []*cobra.Command{list, show, remove, backup} {
		a.jsonFlag(command)
	}
	return parent(&cobra.Command{Use: "state", Short: "Inspect, edit or back up the state"}, list, show, remove, backup)
}

func addressOf(adoption record.Adoption) string { return adoption.Worker.String() }

func (a *app) listState(ctx context.Context, names []string) error {
	return a.withStore(ctx, state.OpenReadOnly, func(store *state.Store) error {
		adoptions, err := adopted(ctx, store, names)
		if err != nil {
			return err
		}
		return a.presentAddresses("%s", adoptions)
	})
}

func (a *app) presentAddresses(format string, adoptions []record.Adoption) error {
	addresses := each(adoptions, addressOf)
	return a.present(addresses, func() {
		for _, address := range addresses {
			a.stdout.Linef(format, address)
		}
	})
}

func (a *app) showState(ctx context.Context, names []string) error {
	return a.withStore(ctx, state.OpenReadOnly, func(store *state.Store) error {
		adoptions, err := adopted(ctx, store, names)
		if err != nil {
			return err
		}
		workers := each(adoptions, view.NewAdoption)
		return a.present(workers, func() { view.Adoptions(a.stdout, workers) })
	})
}

func (a *app) removeState(ctx context.Context, names []string) error {
	return a.withStore(ctx, state.OpenExisting, func(store *state.Store) error {
		unlock, err := store.Lock(ctx, state.ApplyLock, "state rm", a.lockTimeout)
		if err != nil {
			return err
		}
		defer unlock()
		adoptions, err := adopted(ctx, store, names)
		if err != nil {
			return err
		}
		if err := store.Release(ctx, each(adoptions, func(a record.Adoption) lang.WorkerID { return a.Worker })...); err != nil {
			return err
		}
		return a.presentAddresses("Removed %s", adoptions)
	})
}

// copied is the result of a backup.
type copied struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (a *app) backUpState(ctx context.Context, path string) error {
	return a.withStore(ctx, state.OpenReadOnly, func(store *state.Store) error {
		if err := store.Backup(ctx, path); err != nil {
			return err
		}
		return a.present(copied{From: a.state, To: path}, func() { a.stdout.Linef("Copied %s to %s.", a.state, path) })
	})
}

// adopted finds the adopted workers at the addresses, or all if there is none.
func adopted(ctx context.Context, store *state.Store, names []string) ([]record.Adoption, error) {
	adoptions, err := store.Adoptions(ctx)
	if err != nil || len(names) == 0 {
		return adoptions, err
	}
	var wanted lang.Addresses
	for _, name := range names {
		address, err := lang.ParseAddress(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(adoptions, func(a record.Adoption) bool { return address.Contains(a.Worker) }) {
			return nil, fmt.Errorf(`the state has no worker at %s: "vrb state list" shows those that it has`, address)
		}
		wanted = append(wanted, address)
	}
	return slices.DeleteFunc(adoptions, func(a record.Adoption) bool { return !wanted.Contains(a.Worker) }), nil
}

// each converts a list. The result is never nil, which JSON would print as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
