package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/state"
)

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status",
		Short: "Show SLOs, budgets, limits and use now",
		Long: "Show each topology's latency and budget, each worker's live limit and latest\n" +
			"use, whether watch is running or paused, and the moves that it proposes.\n" +
			"Nothing is changed.",
		Example: "vrb status\nvrb status -json",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			return a.withEmergencySession(c.Context(), state.OpenReadOnly, func(s session) error { return a.status(c.Context(), s) })
		},
	}
	a.configFlags(command)
	return command
}

func (a *app) status(ctx context.Context, s session) error {
	progress := a.stderr.Progress("Reading")
	status, err := s.engine.Status(ctx, s.config)
	progress.Finish()
	if err != nil {
		return err
	}
	return a.present(status, func() { view.Status(a.stdout, status) })
}
