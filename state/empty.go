package state

import (
	"context"
	"errors"
	"os"
)

// IsEmpty reports whether the state has no observation, adoption or apply.
func (s *Store) IsEmpty(ctx context.Context) (bool, error) {
	return query(ctx, s, (*transaction).isEmpty)
}

func (tx *transaction) isEmpty() (empty bool, err error) {
	err = tx.get(`SELECT NOT EXISTS (SELECT 1 FROM topology_samples UNION ALL SELECT 1 FROM workers
		UNION ALL SELECT 1 FROM applies UNION ALL SELECT 1 FROM applied_plans)`, nil, &empty)
	return empty, err
}

// RemoveIfUnused removes the file and its locks if this store created it, it
// holds nothing, and nobody has a lock on it. A command that fails then leaves
// no state for the next one to mistake for the real one.
func (s *Store) RemoveIfUnused(ctx context.Context) error {
	if !s.created {
		return nil
	}
	locks := fileLocks(s.path)
	// Whoever else has the file open waits for this transaction, and then finds it gone.
	return s.withConnection(ctx, func(tx *transaction) error {
		return tx.run(beginAlone, func(*transaction) error {
			var paused bool
			empty, err := tx.isEmpty()
			if err := errors.Join(err, tx.get(`SELECT EXISTS (SELECT 1 FROM pauses)`, nil, &paused)); err != nil || !empty || paused {
				return err
			}
			for _, lock := range []Lock{WatchLock, ApplyLock} {
				if _, held, err := locks.holder(lock); err != nil || held {
					return err
				}
			}
			if err := s.checkInPlace(); err != nil {
				return err
			}
			return errors.Join(os.RemoveAll(locks.path(WatchLock)), os.RemoveAll(locks.path(ApplyLock)), os.Remove(s.path))
		})
	})
}
