package storm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
)

var (
	containerID = regexp.MustCompile(`[0-9a-f]{64}`)
	unitName    = regexp.MustCompile(`\.(service|scope|slice)$`)

	// errElsewhere also means that a worker's loopback address is not vrb's.
	errElsewhere = errors.New("is not a plain process of this machine")
)

// cgroupsOf finds the cgroup of each of a topology's workers. It fails
// unless limits on those would hold all of the topology, and nothing else.
func (m machine) cgroupsOf(t topology) (map[slot]string, error) {
	workers, ports := map[slot]process{}, map[int]bool{}
	for _, s := range t.slots() {
		worker, found := m.worker(t.id, s.port)
		if !found || ports[s.port] || containerID.MatchString(worker.cgroup) {
			return nil, fmt.Errorf("the worker at %s %w: it is on another, in a container, or yet to start", s, errElsewhere)
		}
		workers[s], ports[s.port] = worker, true
	}
	cgroups := map[slot]string{}
	for _, s := range t.slots() {
		if flaw := m.flawOfCgroup(workers[s]); flaw != "" {
			return nil, fmt.Errorf("the worker at %s %s", s, flaw)
		}
		cgroups[s] = workers[s].cgroup
	}
	return cgroups, nil
}

func (m machine) flawOfCgroup(worker process) string {
	switch cgroup := worker.cgroup; {
	case cgroup == "/" || !path.IsAbs(cgroup) || path.Clean(cgroup) != cgroup:
		return "has no cgroup of its own"
	case strings.Contains(cgroup, worker.workerID):
		return "has a cgroup that Storm names anew at each start"
	case strings.HasPrefix(cgroup, "/user.slice/"):
		return "runs in a user's session"
	}
	for _, id := range slices.Sorted(maps.Keys(m)) {
		if p := m[id]; strings.HasPrefix(p.cgroup+"/", worker.cgroup+"/") && !m.serves(p, worker.topologyID) {
			return fmt.Sprintf("shares the cgroup %s with process %s (%s)", worker.cgroup, id, cmp.Or(p.topologyID, p.name))
		}
	}
	return ""
}

// workersOf makes a worker of each cgroup or, given none, of each slot.
func workersOf(t topology, cgroups map[slot]string) (workers []draft.Worker, names map[slot]string) {
	names = map[slot]string{}
	byCgroup := map[string]int{}
	for _, s := range t.slots() {
		i, found := byCgroup[cgroups[s]]
		if !found || cgroups == nil {
			i = len(workers)
			byCgroup[cgroups[s]] = i
			workers = append(workers, workerIn(cgroups[s], s, workers))
		}
		workers[i].Comments = append(workers[i].Comments, "Storm's worker at "+s.String())
		names[s] = workers[i].Name
	}
	return workers, names
}

func workerIn(cgroup string, s slot, others []draft.Worker) draft.Worker {
	if cgroup == "" {
		return draft.Worker{Name: s.String()}
	}
	name, target := path.Base(cgroup), draft.Text("cgroup", cgroup)
	if unitName.MatchString(name) { // systemd would overwrite a quota that it was not told of
		name, target = unitName.ReplaceAllString(name, ""), draft.Text("unit", name)
	}
	if slices.ContainsFunc(others, func(w draft.Worker) bool { return w.Name == name }) {
		name = cgroup
	}
	return draft.Worker{Name: name, Attributes: []draft.Attribute{target}}
}
