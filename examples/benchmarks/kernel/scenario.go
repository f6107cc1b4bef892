package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// scenario is a shape of load, and the terms that it has unless a flag says otherwise.
type scenario struct {
	name, title      string
	shape            func(length time.Duration, seed uint64) shape
	length, interval time.Duration
	rounds           int
	peers            []peer
	crowded          bool    // a flooded topology shares the node
	mostCharge       float64 // vrb's target for CPU charged over CPU used, if it has one
}

// shape gives the load as a multiple of its lowest level, at a time since the warm-up.
type shape func(time.Duration) float64

const (
	shortInterval = 5 * time.Second
	stepLength    = 37 * time.Second // which no peer's interval divides
	quietScenario = "quiet"
)

var (
	usualScenarios = []string{"steady", "steps", "day", "bursts", "crowded"}
	usualPeers     = []peer{vrb, noLimit, rough, utilisation(0.7), autothrottle(0.1), utilisation(0.5), vrebalance}

	scenarios = []scenario{
		{name: "steady", title: "Steady load", shape: steady, length: time.Minute, interval: shortInterval, rounds: 1, peers: usualPeers, mostCharge: 1.15},
		{name: "steps", title: "Steps", shape: steps, length: 4 * stepLength, interval: shortInterval, rounds: 1, peers: usualPeers, mostCharge: 1.3},
		{name: "day", title: "A compressed day", shape: day, length: 90 * time.Second, interval: shortInterval, rounds: 1, peers: usualPeers},
		{name: "bursts", title: "Bursts", shape: bursts, length: 2 * time.Minute, interval: shortInterval, rounds: 1, peers: usualPeers, mostCharge: 1.3},
		{name: "crowded", title: "A crowded node", shape: steps, length: 45 * time.Second, interval: shortInterval, rounds: 2, peers: []peer{vrb, weighted, noLimit}, crowded: true},
		{name: quietScenario, title: "Long steady load", shape: steady, length: time.Hour, interval: time.Minute, rounds: 1, peers: []peer{vrb}},
	}
)

func scenarioNamed(name string) (scenario, error) {
	var names []string
	for _, s := range scenarios {
		if s.name == name {
			return s, nil
		}
		names = append(names, s.name)
	}
	return scenario{}, fmt.Errorf("there is no scenario %q; choose from %s", name, strings.Join(names, ", "))
}

func steady(time.Duration, uint64) shape { return func(time.Duration) float64 { return 1 } }

func steps(time.Duration, uint64) shape {
	levels := []float64{3, 1, 2, 1}
	return func(at time.Duration) float64 { return levels[int(at/stepLength)%len(levels)] }
}

// day runs from one night to the next.
func day(length time.Duration, _ uint64) shape {
	const noon = 2.5
	return func(at time.Duration) float64 {
		return 1 + (noon-1)*(1-math.Cos(2*math.Pi*at.Seconds()/length.Seconds()))/2
	}
}

func bursts(length time.Duration, seed uint64) shape {
	type burst struct {
		from, to time.Duration
		level    float64
	}
	dice := rand.New(rand.NewPCG(seed, 1))
	between := func(least, most float64) float64 { return least + (most-least)*dice.Float64() }
	seconds := func(least, most float64) time.Duration {
		return time.Duration(between(least, most) * float64(time.Second))
	}
	var all []burst
	for at := seconds(1, 8); at < length; at += seconds(13, 21) {
		all = append(all, burst{at, at + seconds(0.5, 3), between(3, 4)})
	}
	return func(at time.Duration) float64 {
		for _, b := range all {
			if at >= b.from && at < b.to {
				return b.level
			}
		}
		return 1
	}
}
