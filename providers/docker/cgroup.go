package docker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/providers/internal/cfs"
	"github.com/vrebalance/vrb/state/record"
)

// cgroup is the open CPU files of one run of a container. A restart makes the
// group anew, and they then fail to read.
type cgroup map[string]*os.File // by name

// openCgroup finds the group of a container's process in the file system at root.
// The group must bear the container's ID: to an engine in a virtual machine or
// another namespace, the same PID means another process.
func openCgroup(root string, pid int, id string) (cgroup, error) {
	membership, err := os.ReadFile(filepath.Join(root, "proc", strconv.Itoa(pid), "cgroup"))
	if err != nil {
		return nil, err
	}
	dirs := groupsOf(string(membership), id)
	var paths []string
	switch cpu, account, unified := dirs["cpu"], dirs["cpuacct"], dirs[""]; {
	case cpu != "" && account != "":
		paths = []string{cpu + "/" + cfs.StatFile, account + "/" + cfs.UsageFileV1, cpu + "/" + cfs.QuotaFileV1, cpu + "/" + cfs.PeriodFileV1}
	case unified != "":
		paths = []string{unified + "/" + cfs.StatFile, unified + "/" + cfs.QuotaFileV2}
	default:
		return nil, fmt.Errorf("process %d is not in container %s", pid, id)
	}
	g := cgroup{}
	for _, path := range paths {
		file, err := os.Open(filepath.Join(root, "sys/fs/cgroup", path))
		if err != nil {
			g.close()
			return nil, err
		}
		g[filepath.Base(path)] = file
	}
	return g, nil
}

// groupsOf gives the container's directory for each controller, and under ""
// for cgroup v2. The process itself may be in a group further down.
func groupsOf(membership, id string) map[string]string {
	dirs := map[string]string{}
	for line := range strings.Lines(membership) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, path, _ := strings.Cut(rest, ":")
		parts := strings.Split(path, "/")
		own := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(part, id) })
		if own < 0 || slices.Contains(parts, "..") { // ".." leads out of vrb's own namespace
			continue
		}
		for controller := range strings.SplitSeq(controllers, ",") {
			dirs[controller] = controller + strings.Join(parts[:own+1], "/")
		}
	}
	return dirs
}

func (g cgroup) close() {
	for _, file := range g {
		file.Close()
	}
}

// read gives the counters, and the limit that the kernel enforces.
func (g cgroup) read() (providers.Counters, record.Limit, error) {
	var buffer [1024]byte
	reader := cfs.Reader{Name: "its cgroup", Unified: g[cfs.QuotaFileV2] != nil, Read: func(file string) (string, error) {
		n, err := g[file].ReadAt(buffer[:], 0)
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return strings.TrimSpace(string(buffer[:n])), err
	}}
	counters, err := reader.Counters()
	if err != nil || counters.NoThrottling {
		return counters, 0, cmp.Or(err, errors.New("its cgroup counts no throttling"))
	}
	bandwidth, err := reader.Bandwidth()
	if err != nil {
		return counters, 0, err
	}
	return counters, bandwidth.Limit(), nil
}
