package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/loop"
)

// peer is a way to share out CPU. With neither a command nor a rule, it sets no limit.
type peer struct {
	name, title string
	command     algorithm // of vrb watch
	rule        func(interval time.Duration) loop.Rule
	weights     bool // set by hand
}

var (
	vrb        = peer{name: "vrb", title: "vrb", command: byDefault}
	vrebalance = peer{name: "vrebalance", title: "`vrebalance`", command: published}
	noLimit    = peer{name: "none", title: "No limit"}
	weighted   = peer{name: "weights", title: "No limit, with weights", weights: true}
	rough      = peer{name: "rough", title: "A rough 50 ms loop", rule: func(time.Duration) loop.Rule { return loop.Rough() }}
)

func utilisation(target float64) peer {
	return peer{
		name: fmt.Sprint("use-", target), title: fmt.Sprint("Use ÷ ", target),
		rule: func(interval time.Duration) loop.Rule { return loop.Utilisation(target, interval) },
	}
}

func autothrottle(target float64) peer {
	return peer{
		name: fmt.Sprint("autothrottle-", target), title: fmt.Sprint("Autothrottle ", target),
		rule: func(time.Duration) loop.Rule { return loop.Autothrottle(target) },
	}
}

func peerNamed(name string) (peer, error) {
	for _, p := range []peer{vrb, vrebalance, noLimit, weighted, rough} {
		if p.name == name {
			return p, nil
		}
	}
	family, setting, _ := strings.Cut(name, "-")
	if target, err := strconv.ParseFloat(setting, 64); err == nil && target > 0 && target <= 1 {
		switch family {
		case "use":
			return utilisation(target), nil
		case "autothrottle":
			return autothrottle(target), nil
		}
	}
	return peer{}, fmt.Errorf("there is no peer %q; choose from vrb, vrebalance, none, weights, rough, use-T and autothrottle-T, for T above 0 and up to 1", name)
}

func (p peer) setsLimits() bool { return p.command != "" || p.rule != nil }

// prepare gives the workers what they start with. Weights by hand are as far apart as they go.
func (p peer) prepare(b *bed) error {
	for _, t := range b.topologies {
		weight := cgroup.DefaultWeight
		switch {
		case p.weights && t.Priority > 0:
			weight = cgroup.MostWeight
		case p.weights && len(b.topologies) > 1:
			weight = cgroup.LeastWeight
		}
		limit := cgroup.Unlimited
		if p.setsLimits() {
			limit = b.firstLimit
		}
		for _, w := range t.Workers {
			if err := w.SetWeight(weight); err != nil {
				return err
			}
			if err := w.SetLimit(limit); err != nil {
				return err
			}
		}
	}
	return nil
}

// control returns nil only once ctx is done.
func (p peer) control(ctx context.Context, b *bed) error {
	if p.command != "" {
		return b.watch(ctx, p.command)
	}
	if p.rule != nil {
		return b.eachTopology(ctx, func(ctx context.Context, t *topology) error { return p.rule(b.interval).Run(ctx, t.groups()) })
	}
	<-ctx.Done()
	return nil
}
