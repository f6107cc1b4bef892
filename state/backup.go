package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vrebalance/vrb/lang/atomicfile"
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
	if err := s.Check(ctx); err != nil {
		return err
	}
	if err := s.copyTo(ctx, path); err != nil {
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
	return atomicfile.Fill(path, ownerOnly, func(draft *os.File) error {
		return s.withConnection(ctx, func(tx *transaction) error {
			return patiently(ctx, func() error { return tx.exec("VACUUM INTO ?", draft.Name()) })
		})
	})
}
