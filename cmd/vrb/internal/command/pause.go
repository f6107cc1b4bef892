package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
)

func (a *app) pauseCommand() *cobra.Command {
	var options engine.PauseOptions
	command := &cobra.Command{
		Use:   "pause",
		Short: "Stop cuts and moves",
		Long: "Stop cuts and moves, by watch and by apply. A starved worker is still raised,\n" +
			"unless -all is given. The pause is kept in the state, so it lasts through\n" +
			"restarts. Watch goes on observing, and rollback and destroy still work.\n\n" +
			"It fails if there is no state file, so that it cannot seem to work on the wrong\n" +
			"one. Run it where watch runs, or name the file with -state.",
		Example: "vrb pause\nvrb pause -raise -for 2h -target topology.etl\nvrb pause -raise -for 0   # after watch has crashed",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			options.For.Known = c.Flags().Changed("for")
			return a.withEmergencySession(c.Context(), state.OpenExisting, func(s session) error { return a.pause(c.Context(), s, options) })
		},
	}
	command.Flags().Var((*duration)(&options.For.Value), "for", "End the pause after `DURATION`, not at resume; with 0 no pause starts or ends, so -raise acts alone")
	command.Flags().BoolVar(&options.Raise, "raise", false, "Also lift the limits to hold the peak and the present load, and to no less than they were adopted with")
	command.Flags().BoolVar(&options.All, "all", false, "Stop raises too, the guard's included")
	targetFlag(command, &options.Targets, "Pause only")
	a.configFlags(command)
	return command
}

func (a *app) pause(ctx context.Context, s session, options engine.PauseOptions) error {
	progress := a.stderr.Progress("Pausing")
	paused, err := s.engine.Pause(ctx, s.config, options)
	progress.Finish()
	for _, warning := range paused.Warnings {
		view.Warning(a.stderr, warning.String())
	}
	var raised engine.Applied
	if paused.Raised != nil {
		raised = *paused.Raised
	}
	if err != nil {
		view.Paused(a.stderr, paused) // the pause stands even if the raise fails
	}
	return a.presentApplied(paused, raised, err, func() {
		view.Paused(a.stdout, paused)
		if options.Raise && len(raised.Changes) == 0 {
			a.stdout.Linef("No limit needed raising.")
		}
		if len(paused.Pauses) == 0 {
			a.stdout.Linef("No pause was started or ended.")
		}
	})
}

func (a *app) resumeCommand() *cobra.Command {
	var targets lang.Addresses
	command := &cobra.Command{
		Use:     "resume",
		Short:   "End a pause",
		Long:    "End the pauses that pause or rollback started, so that limits are cut\nagain. It fails if there is no state file.",
		Example: "vrb resume\nvrb resume -target topology.etl",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			return a.withEmergencySession(c.Context(), state.OpenExisting, func(s session) error { return a.resume(c.Context(), s, targets) })
		},
	}
	targetFlag(command, &targets, "Resume only")
	a.configFlags(command)
	return command
}

func (a *app) resume(ctx context.Context, s session, targets lang.Addresses) error {
	resumed, err := s.engine.Resume(ctx, targets)
	if err != nil {
		return err
	}
	return a.present(resumed, func() { view.Resumed(a.stdout, resumed) })
}
