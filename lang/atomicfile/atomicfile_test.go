package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, 0o640, []byte("old")); err != nil {
		t.Fatal(err)
	}
	full := errors.New("the disk is full")
	err := Fill(path, 0o600, func(draft *os.File) error {
		_, _ = draft.WriteString("ne")
		return full
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, full) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, the content %q and the files %v", err, content, entries)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %s", info.Mode())
	}
}

func TestAnErrorDoesNotNameTheDraft(t *testing.T) {
	err := Write(filepath.Join(t.TempDir(), "missing", "file"), 0o600, nil)
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "partial") {
		t.Errorf("got %v", err)
	}
}
