package cgroup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// hierarchy is where the controllers are mounted. Version 1 may have them apart.
type hierarchy struct {
	cpu, accounting string
	unified         bool
}

func findHierarchy() (h hierarchy, err error) {
	mounts, err := procfs.GetMounts()
	if err != nil {
		return h, err
	}
	for _, mount := range mounts {
		switch mount.FSType {
		case "cgroup2":
			controllers, err := os.ReadFile(filepath.Join(mount.MountPoint, "cgroup.controllers"))
			if err == nil && slices.Contains(strings.Fields(string(controllers)), "cpu") {
				return hierarchy{cpu: mount.MountPoint, accounting: mount.MountPoint, unified: true}, nil
			}
		case "cgroup":
			if _, has := mount.SuperOptions["cpu"]; has && h.cpu == "" {
				h.cpu = mount.MountPoint
			}
			if _, has := mount.SuperOptions["cpuacct"]; has && h.accounting == "" {
				h.accounting = mount.MountPoint
			}
		}
	}
	if h.cpu == "" || h.accounting == "" {
		return h, errors.New("no cgroup hierarchy with the cpu controller is mounted")
	}
	return h, nil
}

// Version is 1 or 2.
func (h hierarchy) Version() int {
	if h.unified {
		return 2
	}
	return 1
}
