package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/export"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
)

// exporting is one run of export.
type exporting struct {
	*app
	options   plan.Options
	format    export.Format
	out       string
	allowLoss bool
}

func (a *app) exportCommand() *cobra.Command {
	e := &exporting{app: a, options: plan.Options{NoLoans: true}}
	command := &cobra.Command{
		Use:   "export compose|kustomize [FILE]",
		Short: "Write the planned limits as a Compose override or Kustomize patches",
		Long: "Write the limits of a new plan, or of the plan saved as FILE, for a Git repository to\n" +
			"hold and Compose, Argo CD or Flux to roll out. The same limits give the same bytes.\n" +
			"No worker is changed.",
		Example: "vrb export compose > compose.override.yaml\nvrb export kustomize -out deploy/limits next.plan",
		Args:    arguments(1, 2),
		RunE: func(c *cobra.Command, args []string) error {
			if err := e.checkUse(c, args); err != nil {
				return err
			}
			if len(args) > 1 {
				return e.exportSaved(args[1])
			}
			return a.withSession(c.Context(), state.OpenReadOnly, func(s session) error { return e.exportNew(c.Context(), s) })
		},
	}
	command.Flags().StringVar(&e.out, "out", "", "Write a file for each node to `DIR`, instead of one to standard output")
	command.Flags().BoolVar(&e.allowLoss, "allow-data-loss", false, "Move a Compose service even if its volumes and state would stay behind")
	horizonFlag(command, &e.options)
	targetFlag(command, &e.options.Targets, "Plan changes only to")
	a.configFlags(command)
	return command
}

func (e *exporting) checkUse(command *cobra.Command, args []string) error {
	i := slices.IndexFunc(export.Formats, func(f export.Format) bool { return f.Name == args[0] })
	if i < 0 {
		return misuse(command, "there is no format called %q: export takes compose or kustomize", args[0])
	}
	e.format = export.Formats[i]
	switch {
	case command.Flags().Changed("out") && (e.out == "" || e.out == standardStream):
		return misuse(command, "-out needs the name of a directory; without it, export prints one file")
	case e.json && e.out == "":
		return misuse(command, "-json lists the files that -out writes: give both")
	case len(args) > 1:
		return refusePlanFlags(command, "exported")
	default:
		return nil
	}
}

func (e *exporting) exportNew(ctx context.Context, s session) error {
	proposal, err := e.propose(ctx, s, e.options)
	if err != nil {
		return err
	}
	return e.export(s.config, proposal.Plan)
}

// exportSaved needs the configuration, since a plan names no service or workload.
func (e *exporting) exportSaved(path string) error {
	config, proposal, err := e.loadSaved(path, "export "+e.format.Name)
	if err != nil {
		return err
	}
	if proposal.Destroy {
		return errors.New(path + " releases workers, and has no limits to export: stop deploying the exported files instead")
	}
	if slices.ContainsFunc(proposal.Plan.Changes, plan.ResourceChange.CountsOnLoans) {
		return errors.New(path + " has limits that are enough only while watch lends above them: export without a saved plan, or plan with a horizon")
	}
	if err := proposal.CheckPermitted(config); err != nil {
		return fmt.Errorf("%s was not exported: %w. Plan again", path, err)
	}
	return e.export(config, proposal.Plan)
}

func (e *exporting) export(config *lang.Config, p plan.Plan) error {
	exported, err := export.New(e.format, config, p, e.allowLoss)
	if err != nil {
		return err
	}
	view.NoRecommendation(e.stderr, p)
	view.PlanWarnings(e.stderr, p)
	for _, warning := range exported.Warnings {
		view.Warning(e.stderr, warning)
	}
	if e.out != "" {
		return e.writeFiles(exported.Files())
	}
	content, err := exported.Whole()
	if err != nil {
		return fmt.Errorf("nothing was exported: %w", err)
	}
	_, err = e.stdout.Write(content)
	return err
}
