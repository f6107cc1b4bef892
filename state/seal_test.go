package state

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func largeState(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "vrb.db")
	writeState(path, 3000)
	wantPrivate(t, path+".checked")
	return path
}

// rot damages a file as a worn medium does, leaving its time as it was.
func rot(path string) {
	modified := must(os.Stat(path)).ModTime()
	overwriteLastPage(path)
	check(os.Chtimes(path, modified, modified))
}

// spoil damages a file as another program does, later than any file system's clock could miss.
func spoil(path string) {
	overwriteLastPage(path)
	check(os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
}

func TestALargeFileThatWasTouchedIsCheckedBeforeAWrite(t *testing.T) {
	path := largeState(t)
	s, sound := closing(t, must(Open(ctx, path))), must(os.ReadFile(path))
	all(s) // so that its cache has the page as it was
	spoil(path)
	before := must(os.ReadFile(path))
	for range 2 {
		wantError(t, s.Adopt(ctx, adoption), "damaged")
	}
	_, err := Open(ctx, path)
	wantError(t, err, "damaged")
	equal(t, string(must(os.ReadFile(path))) == string(before), true)

	check(os.WriteFile(path, sound, 0o600))
	check(s.Adopt(ctx, adoption))
}

func TestASealSparesTheCheckOnlyUntilThereIsDoubt(t *testing.T) {
	for name, doubt := range map[string]func(s *Store) error{
		"a watch starts": func(s *Store) error {
			_, err := s.Lock(ctx, WatchLock, "watch", 0)
			return err
		},
		"a backup": func(s *Store) error { return s.Backup(ctx, s.path+".copy") },
		"a read meets the damage": func(s *Store) error {
			_, err := s.Observations(ctx, "etl", Span{})
			return err
		},
		"a day passes": func(s *Store) error {
			s.seal.Checked = s.seal.Checked.Add(-sealLife)
			s.shareSeal()
			return s.Adopt(ctx, adoption)
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := largeState(t)
			s := closing(t, must(Open(ctx, path)))
			check(closing(t, must(Open(ctx, path))).Pause(ctx, paused...))
			rot(path)
			check(s.Adopt(ctx, adoption)) // which shows that it trusts the other store's seal

			wantError(t, doubt(s), "damaged")
			wantError(t, s.Release(ctx, parse), "damaged")
			_, err := Open(ctx, path)
			wantError(t, err, "damaged")
		})
	}
}

func TestAStoreWritesNoFileThatHasTakenItsPlace(t *testing.T) {
	s, path := onDisk(t)
	check(s.Backup(ctx, path+".copy"))
	if os.Rename(path+".copy", path) == nil { // Windows refuses
		wantError(t, s.Adopt(ctx, adoption), "replaced")
	}
}
