package export

import (
	"fmt"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

var compose = Format{
	Name: "compose",
	takes: func(w lang.Worker) bool {
		return w.Export == nil && (w.Target.Kind == lang.Service || w.Target.Kind == lang.Container)
	},
	needs:     "workers with a service or a container",
	part:      projectOf,
	dropsData: true,
	caveats:   composeCaveats,
	write:     writeOverride,
}

// projectOf is empty for a container, which is taken for the service of its name.
func projectOf(w lang.Worker) string {
	return strings.TrimSuffix(strings.TrimSuffix(w.Target.Name, serviceOf(w)), "/")
}

func serviceOf(w lang.Worker) string {
	return w.Target.Name[strings.Index(w.Target.Name, "/")+1:]
}

func composeCaveats(w worker) []string {
	if w.change.Move == nil {
		return nil
	}
	return []string{fmt.Sprintf("is to move from node %q to %q: deploy the files that -out writes for both, in that order. Compose carries no volume over",
		w.change.Change.Before.Node.Value, w.after().Node.Value)}
}

func writeOverride(entries []entry, _ []byte) ([]byte, error) {
	services, owners := tree{}, map[string]lang.WorkerID{}
	var project string
	for _, e := range entries {
		name := serviceOf(e.Worker)
		if own := projectOf(e.Worker); project == "" {
			project = own
		} else if own != "" && own != project {
			return nil, fmt.Errorf("the workers are in the Compose projects %q and %q, and %w", project, own, errSeveral)
		}
		if owner, taken := owners[name]; taken {
			return nil, fmt.Errorf("%s and %s are each a service called %q, and %w", owner, e.ID, name, errSeveral)
		}
		owners[name] = e.ID
		if settings := serviceSettings(e); len(settings) > 0 {
			services[name] = settings
		}
	}
	return encode("Give it to Compose last: docker compose -f compose.yaml -f FILE up -d", tree{"services": services})
}

// serviceSettings sets every spelling of a value, since the file below may use
// any, and Compose refuses two that disagree.
func serviceSettings(e entry) tree {
	settings := tree{}
	switch limit := e.after().CPU; {
	case !e.here():
		settings.set(0, "scale")
		settings.set(0, "deploy", "replicas")
	case limit != record.NoLimit:
		settings.set(cores(lang.Millicores(limit)), "cpus")
		settings.set(cores(lang.Millicores(limit)), "deploy", "resources", "limits", "cpus")
		// Docker refuses either of these beside cpus.
		settings.set(0, "cpu_period")
		settings.set(0, "cpu_quota")
	}
	return settings
}
