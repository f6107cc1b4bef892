package storm

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

const (
	workerClass     = "org.apache.storm.daemon.worker.Worker"
	supervisorClass = "org.apache.storm.daemon.supervisor.Supervisor"
)

// process is one of this machine's. Its arguments may be secret, so few are kept.
type process struct {
	name, parent, cgroup string
	supervisor           bool

	// Of a worker, and of the log writer that starts it with the same arguments.
	topologyID, workerID string
	port                 int
}

// machine is the processes that can be seen, by ID.
type machine map[string]process

// readMachine finds none where there is no /proc, and passes over one that has just ended.
func readMachine(proc fs.FS) machine {
	m := machine{}
	folders, _ := fs.Glob(proc, "[0-9]*")
	for _, id := range folders {
		read := func(file string) string {
			text, _ := fs.ReadFile(proc, id+"/"+file)
			return string(text)
		}
		if command := read("cmdline"); command != "" {
			m[id] = processOf(strings.Split(command, "\x00"), read("status"), read("cgroup"))
		}
	}
	return m
}

func processOf(args []string, status, cgroups string) process {
	p := process{cgroup: cpuCgroup(cgroups), supervisor: slices.Contains(args, supervisorClass)}
	for line := range strings.Lines(status) {
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "Name":
			p.name = strings.TrimSpace(value)
		case "PPid":
			p.parent = strings.TrimSpace(value)
		}
	}
	// The class is followed by the topology, the assignment, the supervisor's port, its own and its ID.
	if i := slices.Index(args, workerClass); i >= 0 && len(args) > i+5 {
		p.topologyID, p.workerID = args[i+1], args[i+5]
		p.port, _ = strconv.Atoi(strings.Split(args[i+4], ":")[0]) // a NUMA node may follow
	}
	return p
}

// cpuCgroup prefers the cpu hierarchy of cgroup v1 to the one of v2.
func cpuCgroup(cgroups string) (path string) {
	for line := range strings.Lines(cgroups) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		switch {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), "cpu"):
			return fields[2]
		case fields[1] == "":
			path = fields[2]
		}
	}
	return path
}

func (m machine) worker(topologyID string, port int) (process, bool) {
	for _, p := range m {
		if p.topologyID == topologyID && p.port == port {
			return p, true
		}
	}
	return process{}, false
}

// serves is true of a topology's workers, of supervisors, and of all else that either started.
func (m machine) serves(p process, topologyID string) bool {
	for range len(m) { // parents read at different times could form a loop
		if p.topologyID != "" || p.supervisor {
			return p.supervisor || p.topologyID == topologyID
		}
		p = m[p.parent]
	}
	return false
}
