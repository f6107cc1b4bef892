package main

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

type options struct {
	workload
	scenarios []scenario
	peers     []peer // nil for each scenario's own
	rounds    int    // 0 for each scenario's own

	room   cgroup.Millicores // for the trials that run side by side
	weight cgroup.Weight

	vrb, page, keep string
	verbose, dryRun bool
	standard        bool // no flag changed what the page describes
}

// incidental are the flags that leave a run fit for the page.
var incidental = []string{"scenario", "vrb", "page", "keep", "v", "weight"}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("kernel", flag.ContinueOnError)
	scenarios := flags.String("scenario", strings.Join(usualScenarios, ","), "the `scenarios` to run; quiet is another")
	flags.Func("peer", "the `peers` to run, such as vrb,use-0.7 (default each scenario's own)", func(names string) (err error) {
		o.peers, err = parseNames(names, peerNamed)
		return err
	})
	flags.IntVar(&o.rounds, "rounds", 0, "the turns of each peer, each with the next seed (default 1, and 2 on the crowded node)")
	o.declare(flags)
	fill := flags.Float64("fill", 0.8, "the `share` of the cores that trials side by side may need at their peak; 0 runs one at a time")
	flags.IntVar((*int)(&o.weight), "weight", int(cgroup.DefaultWeight), "the benchmark's CPU weight against the rest of the machine, up to 10000")
	flags.StringVar(&o.vrb, "vrb", "vrb", "the `command` to score")
	flags.StringVar(&o.page, "page", "", "rewrite the figures in this Markdown `file`")
	flags.StringVar(&o.keep, "keep", "", "leave each trial's trace, and vrb's configuration, state and log, under this `directory`")
	flags.BoolVar(&o.verbose, "v", false, "show each second of a trial when it ends")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the timetable, and run nothing")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.rounds < 0:
		return o, errors.New("-rounds must be above 0")
	case *fill < 0 || *fill > 1:
		return o, errors.New("-fill must be from 0 to 1")
	case o.weight < cgroup.LeastWeight || o.weight > cgroup.MostWeight:
		return o, errors.New("-weight must be from 1 to 10000")
	}
	o.room, o.standard = cgroup.Millicores(*fill)*nodeCPU(), true
	flags.Visit(func(f *flag.Flag) { o.standard = o.standard && slices.Contains(incidental, f.Name) })
	if o.scenarios, err = parseNames(*scenarios, scenarioNamed); err != nil {
		return o, err
	}
	return o, o.check()
}

func nodeCPU() cgroup.Millicores { return cgroup.Millicores(1000 * runtime.NumCPU()) }

// parseNames refuses a name that comes twice, since a trial's cgroups are named for it.
func parseNames[T any](list string, named func(string) (T, error)) ([]T, error) {
	names := slices.Sorted(strings.SplitSeq(list, ","))
	if len(slices.Compact(names)) < len(names) {
		return nil, fmt.Errorf("%s has a name twice; -rounds repeats a trial", list)
	}
	return parseList(list, named)
}

func parseList[T any](list string, parse func(string) (T, error)) (values []T, err error) {
	for text := range strings.SplitSeq(list, ",") {
		value, err := parse(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func wholeSeconds(d time.Duration) bool { return d >= 0 && d%time.Second == 0 }
