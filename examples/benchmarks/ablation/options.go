package main

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cache"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/scenario"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/variant"
)

// usualScenarios put each rule to work: the first four run without the guard,
// which would hide a poor limit.
const usualScenarios = "starved,steps,tight,pauses,diurnal,bursty,noisy,elb,triple,hard-delay,hard-side,hard-shift"

type options struct {
	scenarios []scenario.Scenario
	variants  []variant.Variant
	seeds     uint64 // for each scenario
	firstSeed uint64

	dataDir, cacheDir, page string
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("ablation", flag.ContinueOnError)
	rules := flags.String("rule", "", "`names` of groups or fields of plan.Tuning, or FIELD=VALUE, with commas; a plus joins those to change together (default each field)")
	scenarios := flags.String("scenario", usualScenarios, "`names` of scenarios or groups, with commas")
	length := flags.Duration("length", 4*time.Hour, "how long each run lasts")
	reporting := flags.Bool("report", false, "use the seeds from 101, on which nothing is decided, in place of those from 201")
	flags.Uint64Var(&o.seeds, "seeds", 2, "the `number` of runs of each scenario, from 2 to 20")
	flags.StringVar(&o.dataDir, "data", "", "the `directory` of the load traces")
	flags.StringVar(&o.cacheDir, "cache", cache.DefaultDir(), "the `directory` that keeps runs")
	flags.StringVar(&o.page, "page", "", "rewrite the table in this Markdown `file`")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; -h lists them", flags.Arg(0))
	case o.seeds < 2 || o.seeds > 20:
		return o, errors.New("-seeds is from 2 to 20")
	case *length < time.Minute || *length%time.Minute != 0:
		return o, errors.New("-length is a whole number of minutes")
	}
	o.firstSeed = scenario.FirstAblationSeed
	if *reporting {
		o.firstSeed = scenario.FirstReportingSeed
	}
	if o.variants, err = variant.Named(*rules); err != nil {
		return o, err
	}
	o.scenarios, err = scenariosNamed(*scenarios, *length, o.dataDir)
	return o, err
}

func scenariosNamed(names string, length time.Duration, dataDir string) (all []scenario.Scenario, err error) {
	for name := range strings.SplitSeq(names, ",") {
		found, err := scenario.Named(name)
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			if s.TraceFile() != "" && dataDir == "" {
				return nil, fmt.Errorf("scenario %s needs -data, a directory that holds %s; README.md says where it is published", s.Name, s.TraceFile())
			}
			s.Length = length
			all = append(all, s)
		}
	}
	return all, nil
}
