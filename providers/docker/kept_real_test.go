//go:build real

package docker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/providers"
)

func writeIn(t *testing.T, container, path string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte("the only copy"), 0o644))
	docker(t, "cp", file, container+":"+path)
}

func wantWritten(t *testing.T, container, path string) {
	t.Helper()
	if !strings.Contains(docker(t, "cp", container+":"+path, "-"), "the only copy") {
		t.Errorf("%s has lost %s", container, path)
	}
}

func (b *bed) onlyKept(t *testing.T, move providers.Move) (container string) {
	t.Helper()
	kept, err := b.Kept(t.Context(), move)
	if err != nil || len(kept) != 1 || !strings.Contains(kept[0], "volume") {
		t.Fatalf("kept %q, with %v; want one container and its volumes", kept, err)
	}
	return strings.Split(kept[0], `"`)[1]
}

func TestACopyThatHasRunKeepsItsDataWhenTheMoveIsUndone(t *testing.T) {
	b := newBed(t)
	move := moveOf(t, b.run(t, "a", "--volume=/data"))
	design, err := b.Blueprint(t.Context(), move)
	must(t, err)
	must(t, b.Create(t.Context(), move, design, 250))
	must(t, b.Start(t.Context(), move))
	writeIn(t, move.Target.Name, "/data/new")
	for range 2 {
		must(t, b.Discard(t.Context(), move))
	}
	must(t, b.Sweep(t.Context(), move))
	kept := b.onlyKept(t, move)
	wantWritten(t, kept, "/data/new")
	if state := docker(t, "inspect", "--format={{.State.Status}}", kept); state != "exited" {
		t.Errorf("the kept copy is %s", state)
	}
}

func TestDataThatAMoveDidNotCopyComesBackWithTheWorker(t *testing.T) {
	b := newBed(t)
	name := b.run(t, "a", "--volume="+b.volume(t)+":/named", "--volume=/anonymous")
	writeIn(t, name, "/named/file")
	writeIn(t, name, "/anonymous/file")
	for range 2 {
		away := moveOf(t, name)
		away.Target.Name, away.Copies = name, false
		design, err := b.Blueprint(t.Context(), away)
		must(t, err)
		must(t, b.Retire(t.Context(), away))

		back := away
		back.ID, back.Copies = away.ID+"-back", true
		must(t, b.Sweep(t.Context(), back))
		if err := b.Create(t.Context(), back, design, 250); err == nil || !strings.Contains(err.Error(), "nowhere else") {
			t.Fatalf("a move that would overwrite the data: got %v", err)
		}
		must(t, b.Discard(t.Context(), back))
		wantWritten(t, b.onlyKept(t, back), "/named/file")

		back.Copies = false
		must(t, b.Create(t.Context(), back, design, 250))
		must(t, b.Start(t.Context(), back))
		wantWritten(t, name, "/named/file")
		wantWritten(t, name, "/anonymous/file")
	}
}
