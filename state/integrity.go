package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// Check reads the whole file, looking for damage. Opening it for writing does
// that once, so this is for a store that stays open for days. Once damage has
// been met, every write is refused until the file is sound again.
func (s *Store) Check(ctx context.Context) error {
	return s.read(ctx, (*transaction).checkPages)
}

func (tx *transaction) checkPages() error {
	// A page in SQLite's cache would hide what has become of it on disk.
	if err := tx.exec("PRAGMA shrink_memory"); err != nil {
		return err
	}
	var verdict string
	if err := tx.get("PRAGMA integrity_check(1)", nil, &verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return damaged(verdict[strings.LastIndexByte(verdict, '\n')+1:])
	}
	tx.store.metDamage = false
	return nil
}

// checkWritable keeps a write from a file that was replaced or found damaged.
func (tx *transaction) checkWritable() error {
	if err := tx.store.checkInPlace(); err != nil || !tx.store.metDamage {
		return err
	}
	return tx.checkPages()
}

// checkInPlace fails once the path no longer leads to the file that is open.
func (s *Store) checkInPlace() error {
	if s.opened == nil {
		return nil
	}
	file, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !os.SameFile(file, s.opened)) {
		return errReplaced
	}
	return err
}
