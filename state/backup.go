package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup checks the state and writes a compact copy of it to a new file, which
// appears only once it is whole. It is safe beside other commands.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.lineage == "" {
		return fmt.Errorf("%w at %s to back up: name one with -state", ErrNoState, s.name)
	}
	if exists(path) {
		return fmt.Errorf("%s already exists, and a backup never overwrites; choose another name", path)
	}
	if err := s.read(ctx, (*transaction).checkPages); err != nil {
		return err
	}
	if err := s.copyTo(ctx, path); err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err // its path is the temporary one
		}
		return fmt.Errorf("back up to %s: %w", path, err)
	}
	return nil
}

func (s *Store) copyTo(ctx context.Context, path string) error {
	// SQLite would take a relative name that starts with "file:" for a URI.
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	err = s.withConnection(ctx, func(tx *transaction) error {
		return patiently(ctx, func() error { return tx.exec("VACUUM INTO ?", partial.Name()) })
	})
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	// The new name must outlast a power cut too. Not every system can sync a directory.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		return dir.Close()
	}
	return nil
}
