// Storm repeats the paper's experiment on the topologies of examples/storm, whose
// README has the method. Run it with make bench-storm.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/page"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
	"github.com/vrebalance/vrb/state/record/trace"
)

// paperRate is 100,000 messages a minute.
const paperRate = 1667

func main() {
	program.Main("storm", run)
}

type options struct {
	vrb, title       string
	peers            []peer
	load             load
	interval, warmUp time.Duration
	verbose          bool
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("storm", flag.ContinueOnError)
	flags.StringVar(&o.vrb, "vrb", "bin/vrb", "the `program`")
	flags.DurationVar(&o.interval, "interval", 10*time.Second, "the length of an interval")
	flags.DurationVar(&o.warmUp, "warm-up", 2*time.Minute, "how long the JVMs run before the first turn")
	flags.BoolVar(&o.verbose, "v", false, "show each interval")
	names := flags.String("peers", strings.Join(peerNames(), ","), "the `names` of those to run")
	file := flags.String("trace", "", "shape the load like the first 48 values in this `file`")
	rate := flags.Int("rate", paperRate, "the most messages a second that each topology is offered")
	intervals := flags.Int("intervals", 2*taxiDay, "the length of each peer's turn")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, errors.New("give only flags")
	case *rate < 1 || *rate > 100_000 || *intervals < 2 || o.interval < time.Second:
		return o, errors.New("-rate must be from 1 to 100000, -intervals at least 2, and -interval at least 1s")
	}
	o.title, o.load = "A steady", steady(*rate, *intervals)
	if *file != "" {
		recorded, err := trace.ReadFile(*file, trace.Options{})
		if err != nil {
			return o, err
		}
		o.title, o.load = "A trace with a peak of", shaped(recorded.Points, *rate, *intervals)
	}
	o.peers, err = peersNamed(strings.Split(*names, ","))
	return o, err
}

func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	b, err := openBed(o.vrb, o.interval)
	if err != nil {
		return err
	}
	program.Progress("warming up")
	if err := b.warm(ctx, slices.Max(o.load), o.warmUp); err != nil {
		return err
	}
	table := page.Table{{"Peer", "ETL missed", "PRED missed", "Messages late", "Messages a second", "CPU allowed", "CPU used"}}
	for _, p := range o.peers {
		program.Progress("%s", p.title)
		t, err := b.play(ctx, p, o.load)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		if o.verbose {
			fmt.Print(t.story(o.load))
		}
		table.Add(t.row(p.title, o.interval)...)
	}
	machine, err := program.Machine()
	if err != nil {
		return err
	}
	caption := fmt.Sprintf("%s %d messages a second for each topology, for %d intervals of %s. On %s.",
		o.title, slices.Max(o.load), len(o.load), o.interval, machine)
	fmt.Print(page.Section{Caption: caption, Table: table}.Text())
	return nil
}
