// Package running drafts a configuration from what a runtime is running.
//
// It knows workers and no graph, which is all that sizing needs.
package running

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/docker"
)

// AllContainers stands for every Compose project, and the containers of none.
const AllContainers = "*"

var onePipeline = draft.Guess("all these workers are one pipeline. Remove any that its latency does not depend on.")

// serviceForm is what Compose makes, though a label can hold anything.
var serviceForm = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// FromDocker makes a worker of each service of a Compose project.
func FromDocker(ctx context.Context, project string) (*draft.Draft, error) {
	engine, err := docker.New(lang.Runtime{})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	containers, err := engine.Discover(ctx)
	if err != nil {
		return nil, err
	}
	return ofContainers(containers, project)
}

// unit is a service, or a container that is in none.
type unit struct {
	project, name  string
	infrastructure bool
}

func ofContainers(containers []docker.Running, project string) (*draft.Draft, error) {
	units := unitsOf(containers)
	if len(units) == 0 {
		return nil, errors.New("no container is running on the Docker engine: start them first, or set DOCKER_HOST to theirs")
	}
	if project != AllContainers {
		onOffer := describe(units)
		if units = slices.DeleteFunc(units, func(u unit) bool { return u.project != project }); len(units) == 0 {
			return nil, fmt.Errorf("no Compose project called %q is running; the engine has %s", project, onOffer)
		}
	}
	d := &draft.Draft{
		Node:     draft.Node{Name: "docker", Runtime: lang.Docker, Comments: []string{"The engine at DOCKER_HOST, or else the local one."}},
		Topology: "pipeline", Comments: []string{onePipeline},
	}
	mixed := units[0].project != units[len(units)-1].project
	if mixed {
		d.Warnf("The workers are from %s. Remove those of other applications, or start again with -from-docker PROJECT.", describe(units))
	} else if units[0].project != "" {
		d.Topology = units[0].project
	}
	for _, u := range units {
		if u.infrastructure {
			d.LeftOut = append(d.LeftOut, u.worker())
		} else {
			d.Workers = append(d.Workers, u.worker())
		}
	}
	if len(d.Workers) == 0 {
		return nil, errors.New("only databases, brokers and monitoring are running on the Docker engine: start the pipeline's own containers first")
	}
	return d, nil
}

// unitsOf gives each once, sorted by project.
func unitsOf(containers []docker.Running) []unit {
	units := make([]unit, len(containers))
	for i, c := range containers {
		if units[i].name = c.Name; serviceForm.MatchString(c.Service) {
			units[i].project, units[i].name, _ = strings.Cut(c.Service, "/")
		}
		units[i].infrastructure = isInfrastructure(units[i].name, c.Image)
	}
	slices.SortFunc(units, func(a, b unit) int { return slices.Compare([]string{a.project, a.name}, []string{b.project, b.name}) })
	return slices.Compact(units)
}

func (u unit) worker() draft.Worker {
	target := draft.Text("service", u.project+"/"+u.name)
	if u.project == "" {
		target = draft.Text("container", u.name)
	}
	return draft.Worker{Name: u.name, Attributes: []draft.Attribute{target}}
}

func describe(units []unit) string {
	groups := make([]string, len(units))
	for i, u := range units {
		if groups[i] = "project " + u.project; u.project == "" {
			groups[i] = "containers of no project"
		}
	}
	return strings.Join(slices.Compact(groups), ", ")
}
