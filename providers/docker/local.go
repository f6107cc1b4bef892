package docker

import (
	"os"
	"slices"
	"sync"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

// local reads the containers of an engine on this machine from their cgroups.
// Asking the engine costs it far more than it costs vrb, and the guard asks
// every second. The zero value finds no container.
type local struct {
	root string // of the file system; empty for a remote engine

	mu         sync.Mutex
	containers map[string]localContainer // by ID
}

type localContainer struct {
	inspected record.Instance
	files     *cfs.Files
}

// recall reads a container with no request to the engine, provided that it has
// neither restarted nor been given another limit since it was inspected.
func (l *local) recall(c listed) (providers.InstanceReading, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.containers[c.id]
	if !found {
		return providers.InstanceReading{}, false
	}
	reading, err := readCgroup(known.files)
	current := err == nil && reading.Limit == known.inspected.Limit
	reading.Instance, reading.Name = known.inspected, c.name
	return reading, current
}

// learn reads a container that has just been inspected, if its cgroup can be
// seen, and keeps both for [local.recall].
func (l *local) learn(inspected record.Instance, pid int) (reading providers.InstanceReading) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forget(inspected.ID)
	if files, err := l.open(inspected.ID, pid); err == nil {
		reading, _ = readCgroup(files) // whose counters are unknown if it fails
		if l.containers == nil {
			l.containers = map[string]localContainer{}
		}
		l.containers[inspected.ID] = localContainer{inspected, files}
	}
	reading.Instance = inspected
	return reading
}

func (l *local) open(id string, pid int) (*cfs.Files, error) {
	group, err := findCgroup(l.root, pid, id)
	if err != nil {
		return nil, err
	}
	return cfs.OpenFiles(cgroupName, group.unified(), group.openFile, os.O_RDONLY)
}

// keepOnly closes the files of every other container.
func (l *local) keepOnly(live []listed) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id := range l.containers {
		if !slices.ContainsFunc(live, func(c listed) bool { return c.id == id }) {
			l.forget(id)
		}
	}
}

func (l *local) forget(id string) {
	if known, found := l.containers[id]; found {
		_ = known.files.Close() // they were only read
	}
	delete(l.containers, id)
}
