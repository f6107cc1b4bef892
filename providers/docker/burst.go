package docker

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vrebalance/vrb/providers/internal/cfs"
)

// underBurst calls set, which gives a container a quota. The engine knows
// nothing of bursts, so one in the way is lowered here if the cgroup can be seen.
func (l *local) underBurst(id string, pid int, quota int64, set func() error) error {
	if l.root == "" {
		return set()
	}
	group, err := openCgroup(l.root, pid, id)
	if err != nil {
		return set()
	}
	defer group.close()
	dir := filepath.Dir(group[cfs.StatFile].Name())
	reader := cfs.Reader{Name: "its cgroup", Unified: group[cfs.QuotaFileV2] != nil, Read: func(file string) (string, error) {
		text, err := os.ReadFile(filepath.Join(dir, file))
		return strings.TrimSpace(string(text)), err
	}}
	write := func(file, text string) error { return os.WriteFile(filepath.Join(dir, file), []byte(text), 0) }
	return reader.UnderBurst(quota, write, set)
}
