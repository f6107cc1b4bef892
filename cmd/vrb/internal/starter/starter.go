// Package starter holds the first configurations that init writes.
//
// Each is valid and formatted as it stands. Nothing here writes a file.
package starter

import _ "embed" // for the configurations

// Example is a configuration to start from.
type Example struct {
	Name    string
	Summary string
	Source  string
	Next    []Step
}

// Step is a command to run next, and what it is for.
type Step struct{ Command, Purpose string }

// RealSteps follow a configuration of real workers, whose week takes a week to record.
func RealSteps() []Step {
	return []Step{
		{"vrb observe -for 1m", "record latency and CPU use, changing nothing"},
		{"vrb plan", "see what vrb would save at that load"},
		{"vrb watch -dry-run", "record the week that a plan needs before it cuts"},
	}
}

// Default names the example that needs nothing installed.
const Default = "simulator"

var (
	//go:embed examples/simulator.vrb.hcl
	simulator string
	//go:embed examples/edge-cloud.vrb.hcl
	edgeCloud string
	//go:embed examples/docker.vrb.hcl
	docker string
)

// Examples lists the examples, the default first.
func Examples() []Example {
	return []Example{{
		Name:    Default,
		Summary: "A simulated ETL chain under a daily load; needs nothing installed",
		Source:  simulator,
		Next: []Step{
			{"vrb observe -for 4h", "record one cycle of the simulated load"},
			{"vrb plan", "see what vrb would save; it waits for a week's record"},
			{"vrb apply -horizon=4h", "accept those four hours, and cut the limits"},
			{"vrb watch -for 4h", "keep them right as the load changes"},
		},
	}, {
		Name:    "edge-cloud",
		Summary: "Simulated workers in a cloud that would do better near their sensors",
		Source:  edgeCloud,
		Next: []Step{
			{"vrb observe -for 15m", "record a simulated quarter of an hour"},
			{"vrb plan", "see which workers vrb would move, and what that buys"},
			{"vrb graph", "draw it, for Graphviz; or add -format mermaid"},
			{"vrb apply", "move them and set their limits"},
		},
	}, {
		Name:    "docker",
		Summary: "Containers on a Docker engine, with latency from a metrics endpoint",
		Source:  docker,
		Next:    append([]Step{{"vrb validate", "once the file names your containers and metrics"}}, RealSteps()...),
	}}
}
