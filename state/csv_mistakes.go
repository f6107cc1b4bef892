package state

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/internal/table"
)

// How many bad rows one error lists, and after how many a file is given up.
const (
	mistakesShown = 10
	mostMistakes  = 1000
)

// mistakes are those of one file.
type mistakes struct {
	shown []error
	count int
}

func (m *mistakes) add(err error) {
	if err == nil {
		return
	}
	if m.count++; m.count <= mistakesShown {
		m.shown = append(m.shown, err)
	}
}

func (m *mistakes) isFull() bool { return m.count >= mostMistakes }

func (m *mistakes) err() error {
	shown, more := errors.Join(m.shown...), m.count-len(m.shown)
	switch {
	case m.isFull():
		return fmt.Errorf("%w\nand at least %d more", shown, more)
	case more > 0:
		return fmt.Errorf("%w\nand %d more", shown, more)
	}
	return shown
}

func topologyNames(config *lang.Config) (names []string) {
	for _, topology := range config.Topologies {
		names = append(names, topology.Name)
	}
	return names
}

func workerNames(topology *lang.Topology) (names []string) {
	for _, worker := range topology.Workers {
		names = append(names, worker.ID.Worker)
	}
	return names
}

func unknownTopology(config *lang.Config, name string) error {
	return unknownName("the configuration", "topology", name, topologyNames(config))
}

func unknownName(owner, kind, name string, known []string) error {
	const namesShown = 8
	if name == "" {
		return fmt.Errorf("the cell is empty; name the %s", kind)
	}
	problem := fmt.Sprintf("%s has no %s %s", owner, kind, table.Quote(name))
	if meant, ok := closest(name, known); ok {
		return fmt.Errorf("%s; did you mean %q?", problem, meant)
	}
	if len(known) == 0 || len(known) > namesShown {
		return errors.New(problem)
	}
	return fmt.Errorf("%s, only %s", problem, strings.Join(known, ", "))
}
