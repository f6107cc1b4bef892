package command

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/state"
)

func (a *app) observationsCommand() *cobra.Command {
	exporter := &cobra.Command{
		Use:     "export",
		Short:   "Print every observation as CSV",
		Example: "vrb observations export > week.csv",
		Args:    arguments(0, 0),
		RunE:    func(c *cobra.Command, _ []string) error { return a.exportObservations(c.Context()) },
	}
	return parent(&cobra.Command{Use: "observations", Short: "Import or export observations as CSV"}, a.importCommand(), exporter)
}

func (a *app) exportObservations(ctx context.Context) error {
	return a.withStore(ctx, state.OpenReadOnly, func(store *state.Store) error {
		out := bufio.NewWriter(a.stdout)
		if _, err := store.WriteCSV(ctx, out, state.Span{}); err != nil {
			return err
		}
		return out.Flush()
	})
}
