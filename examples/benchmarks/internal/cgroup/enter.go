package cgroup

import (
	"errors"
	"os"
	"slices"

	"github.com/prometheus/procfs"
)

// Enter moves this process into the group, until leave puts it back where it was.
func (g *Group) Enter() (leave func() error, err error) {
	self, err := procfs.Self()
	if err != nil {
		return nil, err
	}
	memberships, err := self.Cgroups()
	if err != nil {
		return nil, err
	}
	homes := map[string]string{} // by mount
	for _, m := range memberships {
		if slices.Contains(m.Controllers, "cpu") || (g.unified && m.HierarchyID == 0) {
			homes[g.cpu] = m.Path
		}
		if slices.Contains(m.Controllers, "cpuacct") && !g.unified {
			homes[g.accounting] = m.Path
		}
	}
	leave = func() (err error) {
		for mount, home := range homes {
			err = errors.Join(err, join(mount+home, os.Getpid()))
		}
		return err
	}
	if err := g.Add(os.Getpid()); err != nil {
		return nil, errors.Join(err, leave())
	}
	return leave, nil
}
