// Containers measures vrb on the example pipeline, in the Docker engine at
// DOCKER_HOST. docs/benchmarks-real.md has the method; run it with make bench-real.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
)

func main() {
	program.Main("containers", run)
}

type options struct {
	only, page, vrb string
	rounds, step    int
	watchFor        time.Duration
	verbose         bool
}

// part measures one section of the page.
type part struct {
	name    string
	measure func(context.Context, options) (page.Section, error)
}

var parts = []part{{"peers", comparePeers}, {"watch", costOfWatch}, {"simulator", compareSimulator}}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("containers", flag.ContinueOnError)
	flags.StringVar(&o.only, "only", "", "run one `part`: peers, watch or simulator")
	flags.StringVar(&o.page, "page", "", "rewrite the figures in this Markdown `file`")
	flags.StringVar(&o.vrb, "vrb", "vrb", "the `command` whose watch is measured")
	flags.IntVar(&o.rounds, "rounds", 2, "how many turns each peer gets")
	flags.IntVar(&o.step, "step", 5, "the `intervals` that each step of the load lasts")
	flags.DurationVar(&o.watchFor, "watch-for", 3*time.Minute, "how long watch is measured for")
	flags.BoolVar(&o.verbose, "v", false, "show each of the peers' intervals")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.only != "" && !slices.ContainsFunc(parts, func(p part) bool { return p.name == o.only }):
		return o, errors.New("-only must be peers, watch or simulator")
	case o.rounds < 1 || o.step < 1 || o.watchFor <= 0:
		return o, errors.New("-rounds, -step and -watch-for must be above 0")
	}
	return o, nil
}

// run saves each part as it ends, so that a later failure does not lose it.
func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if o.only != "" && o.only != part.name {
			continue
		}
		section, err := part.measure(ctx, o)
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		setting, err := describeMachine(ctx)
		if err != nil {
			return err
		}
		section.Name, section.Caption = part.name, section.Caption+" "+setting
		fmt.Println(section.Text())
		if o.page != "" {
			if err := page.Rewrite(o.page, section); err != nil {
				return err
			}
		}
	}
	return nil
}
