package state

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnceDamageIsMetNothingIsWrittenUntilTheFileIsSound(t *testing.T) {
	for name, meet := range map[string]func(s *Store) error{
		"a check":  func(s *Store) error { return s.Check(ctx) },
		"a backup": func(s *Store) error { return s.Backup(ctx, s.path+".copy") },
		"a read": func(s *Store) error {
			_, err := s.Observations(ctx, "etl", Span{})
			_, packed := s.Histories(ctx, aWeek, "etl")
			return errors.Join(err, packed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "vrb.db")
			writeState(path, 3000)
			s := closing(t, must(Open(ctx, path)))
			check(closing(t, must(Open(ctx, path))).Adopt(ctx, adoption)) // which empties the first store's cache
			sound := must(os.ReadFile(path))
			overwriteLastPage(path)
			before := must(os.ReadFile(path))

			wantError(t, meet(s), "damaged")
			for range 2 {
				wantError(t, s.Adopt(ctx, adoption), "damaged")
			}
			_, err := Open(ctx, path)
			wantError(t, err, "damaged")
			equal(t, bytes.Equal(must(os.ReadFile(path)), before), true)

			check(os.WriteFile(path, sound, 0o600))
			check(s.Adopt(ctx, adoption))
		})
	}
}

func TestACheckSeesPastTheCache(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vrb.db")
	writeState(path, 3000)
	s := closing(t, must(Open(ctx, path)))
	all(s)
	check(s.Check(ctx))
	overwriteLastPage(path)
	wantError(t, s.Check(ctx), "damaged")
}

func TestAStoreWritesNoFileThatHasTakenItsPlace(t *testing.T) {
	s, path := onDisk(t)
	check(s.Backup(ctx, path+".copy"))
	if os.Rename(path+".copy", path) == nil { // Windows refuses
		wantError(t, s.Adopt(ctx, adoption), "replaced")
	}
}
