package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	if runtime.GOOS != "windows" {
		equal(t, must(os.Stat(path)).Mode().Perm(), 0o600)
	}
}

func TestOpenCreatesAPrivateFileWithItsOwnLineage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd #1 100%41 é.db")
	s := closing(t, must(Open(ctx, path)))
	wantPrivate(t, path)
	equal(t, must(s.IsEmpty(ctx)), true)
	check(s.Record(ctx, minutes("etl", 1, 1, "parse")...))

	again := closing(t, must(OpenExisting(ctx, path)))
	equal(t, must(again.IsEmpty(ctx)), false)
	equal(t, again.Lineage(), s.Lineage())
	equal(t, s.Lineage() == inMemory(t).Lineage(), false)
	equal(t, len(contents(filepath.Dir(path))), 1)
}

func TestReadingChangesNothingOnDisk(t *testing.T) {
	for name, prepare := range map[string]func(path string){
		"missing":    func(string) {},
		"zero bytes": func(path string) { check(os.WriteFile(path, nil, 0o600)) },
		"new":        func(path string) { check(must(Open(ctx, path)).Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "vrb.db")
			prepare(path)
			before := contents(dir)
			s := closing(t, must(OpenReadOnly(ctx, path)))
			equal(t, must(s.IsEmpty(ctx)), true)
			equal(t, len(historyOf(s, "etl").Recent), 0)
			equal(t, s.Lineage() != "", name == "new")
			_, held, err := s.Holder(WatchLock)
			equal(t, held || err != nil, false)
			wantError(t, s.Record(ctx, minutes("etl", 1, 1)...), "only for reading")
			equal(t, contents(dir), before)
		})
	}
}

func TestOpenNamesABadPath(t *testing.T) {
	dir := t.TempDir()
	_, err := OpenExisting(ctx, filepath.Join(dir, "vrb.db"))
	equal(t, errors.Is(err, ErrNoState), true)
	_, err = Open(ctx, filepath.Join(dir, "no", "vrb.db"))
	wantError(t, err, "does not exist")
	_, err = Open(ctx, dir)
	wantError(t, err, "is a directory")
	equal(t, len(contents(dir)), 0)
}

func writeState(path string, intervals int) {
	s := must(Open(ctx, path))
	check(s.Record(ctx, minutes("etl", 1, intervals, "parse", "publish")...))
	check(s.Close())
}

func overwriteLastPage(path string) {
	data := must(os.ReadFile(path))
	copy(data[len(data)-4096:], bytes.Repeat([]byte{0xee}, 4096))
	check(os.WriteFile(path, data, 0o600))
}

func TestABadFileIsRefusedAndLeftUntouched(t *testing.T) {
	cut := func(size func(int64) int64) func(string) {
		return func(path string) { check(os.Truncate(path, size(must(os.Stat(path)).Size()))) }
	}
	for name, test := range map[string]struct {
		spoil func(path string)
		want  string
	}{
		"text": {func(path string) { check(os.WriteFile(path, []byte("x"), 0o600)) }, "not a vrb state file"},
		"foreign": {func(path string) {
			check(os.Remove(path))
			runSQL(path, "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
		}, "not a vrb state file"},
		"newer":             {func(path string) { runSQL(path, "PRAGMA user_version = 99") }, "format 99"},
		"cut in the header": {cut(func(int64) int64 { return 50 }), "damaged"},
		"cut at a page":     {cut(func(size int64) int64 { return size - 4096 }), "damaged"},
		"cut within a page": {cut(func(size int64) int64 { return size - 7 }), "damaged"},
		"overwritten":       {overwriteLastPage, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "vrb.db")
			writeState(path, 100)
			test.spoil(path)
			before := contents(dir)
			_, err := Open(ctx, path)
			wantError(t, err, path, test.want)
			s, err := OpenReadOnly(ctx, path)
			if err == nil {
				_, err = closing(t, s).Histories(ctx, aWeek, "etl")
			}
			wantError(t, err, path, test.want)
			equal(t, contents(dir), before)
		})
	}
}

func TestAnOpenStoreNoticesAnUpgradeByAnother(t *testing.T) {
	s, path := onDisk(t)
	runSQL(path, "PRAGMA user_version = 99")
	wantError(t, s.Record(ctx, minutes("etl", 1, 1)...), "upgrade vrb")
}

func TestMigrations(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "vrb.db")
	writeState(path, 3)
	before := contents(dir)
	next := append(slices.Clone(released), "UPDATE topology_samples SET window_ms = window_ms * 2")
	wantUpgraded := func(mode access) {
		s := closing(t, must(open(ctx, path, mode, next)))
		equal(t, all(s)[0].Window, 2*time.Minute)
	}

	_, err := open(ctx, path, writeExisting, append(next, "DROP TABLE nothing"))
	wantError(t, err, fmt.Sprint("upgrade to format ", len(next)+1))
	equal(t, contents(dir), before)

	wantUpgraded(readOnly)
	equal(t, contents(dir), before)

	wantUpgraded(writeExisting)
	wantUpgraded(writeExisting) // and not twice
	_, err = Open(ctx, path)
	wantError(t, err, fmt.Sprint("format ", len(next)))
}

func TestStoresCreateAndShareOneFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vrb.db")
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() error {
			s, err := Open(ctx, path)
			if err != nil {
				return err
			}
			defer s.Close()
			for _, o := range minutes("etl", 5*i, 5*i+4, "parse") {
				if err := s.Record(ctx, o); err != nil {
					return err
				}
				historyOf(s, "etl")
			}
			return nil
		})
	}
	check(group.Wait())
	equal(t, all(closing(t, must(Open(ctx, path)))), minutes("etl", 0, 19, "parse"))
}

func TestAWaitForAnotherWriterEndsWithTheContext(t *testing.T) {
	s, path := onDisk(t)
	other := closing(t, must(Open(ctx, path)))
	check(other.write(ctx, func(*transaction) error {
		short, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel()
		equal(t, errors.Is(s.Record(short, minutes("etl", 1, 1)...), context.DeadlineExceeded), true)
		return nil
	}))
	check(s.Record(ctx, minutes("etl", 1, 1)...))
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s, _ := onDisk(t)
	check(s.Record(ctx, minutes("etl", 1, 2, "parse")...))
	must(s.conn.ExecContext(ctx, "PRAGMA max_page_count = 1"))
	wantError(t, s.Record(ctx, minutes("etl", 3, 500, "parse")...), "disk is full")
	equal(t, historyOf(s, "etl").Recent, minutes("etl", 1, 2, "parse"))
}

func TestBackup(t *testing.T) {
	s, path := onDisk(t)
	populate(s)
	reader := closing(t, must(OpenReadOnly(ctx, path)))
	dir := t.TempDir()
	backup := filepath.Join(dir, "it's a copy.db")
	check(reader.Backup(ctx, backup))
	wantPrivate(t, backup)
	restored := closing(t, must(Open(ctx, backup)))
	wantPopulated(t, restored)
	equal(t, restored.Lineage(), s.Lineage())

	wantError(t, s.Backup(ctx, backup), "already exists")
	wantError(t, s.Backup(ctx, filepath.Join(dir, "no", "copy.db")), "back up to")
	missing := closing(t, must(OpenReadOnly(ctx, filepath.Join(dir, "missing.db"))))
	equal(t, errors.Is(missing.Backup(ctx, backup+"2"), ErrNoState), true)
	equal(t, len(contents(dir)), 1)
}
