//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// It is not parallel, since the umask is the whole process's.
func TestFilesArePrivateWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	tour := newTour(t, nil)
	check(t, os.WriteFile(filepath.Join(tour.dir, "old.plan"), nil, 0o666))
	tour.run("init -example simulator", "plan -out old.plan", "plan -out new.plan", "apply new.plan", "watch -for 1m", "report -out report.html", "state backup copy.db")

	modes := map[string]fs.FileMode{}
	for name := range tour.written() {
		info, err := os.Stat(filepath.Join(tour.dir, name))
		check(t, err)
		modes[name] = info.Mode()
	}
	want := map[string]fs.FileMode{"main.vrb.hcl": 0o666} // which is the user's, as an editor would make it
	for _, name := range []string{
		"vrb.db", "vrb.db.apply.lock", "vrb.db.watch.lock", "vrb.db.sim", "vrb.db.sim.lock", "copy.db", "old.plan", "new.plan", "report.html",
	} {
		want[name] = 0o600
	}
	if diff := cmp.Diff(want, modes); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
