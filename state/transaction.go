package state

import (
	"context"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	beginRead = "BEGIN"
	// A deferred transaction that turns to writing would fail and not wait.
	beginWrite = "BEGIN IMMEDIATE"
	beginAlone = "BEGIN EXCLUSIVE"
	// busyTimeout outlasts another process's large import.
	busyTimeout = time.Minute
)

// transaction runs statements on a store's one connection. It heeds its
// context only between them, since the driver discards a connection that it
// has interrupted, and with it a state in memory.
type transaction struct {
	ctx   context.Context
	store *Store
}

func (s *Store) read(ctx context.Context, do func(*transaction) error) error {
	return s.withConnection(ctx, func(tx *transaction) error { return tx.run(beginRead, do) })
}

func (s *Store) write(ctx context.Context, do func(*transaction) error) error {
	if s.readOnly {
		return s.explain(errReadOnly)
	}
	return s.withConnection(ctx, func(tx *transaction) error { return tx.write(do) })
}

func (tx *transaction) write(do func(*transaction) error) error {
	return tx.run(beginWrite, func(*transaction) error {
		if err := tx.checkWritable(); err != nil {
			return err
		}
		return do(tx)
	})
}

// query returns what one reading transaction finds.
func query[T any](ctx context.Context, s *Store, find func(*transaction) (T, error)) (found T, err error) {
	err = s.read(ctx, func(tx *transaction) (err error) {
		found, err = find(tx)
		return err
	})
	return found, err
}

func (tx *transaction) run(begin string, do func(*transaction) error) error {
	if err := patiently(tx.ctx, func() error { return tx.exec(begin) }); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			// This fails only where SQLite has rolled back by itself.
			_, _ = tx.store.conn.ExecContext(context.WithoutCancel(tx.ctx), "ROLLBACK")
		}
	}()
	if err := patiently(tx.ctx, tx.noticeOtherWriters); err != nil {
		return err
	}
	if err := do(tx); err != nil {
		return err
	}
	err := patiently(tx.ctx, func() error { return tx.exec("COMMIT") })
	committed = err == nil
	return err
}

func (s *Store) withConnection(ctx context.Context, do func(*transaction) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return s.explain(errClosed)
	}
	if s.path != "" {
		fileAccess.RLock()
		defer fileAccess.RUnlock()
	}
	err := do(&transaction{ctx: ctx, store: s})
	if isDamage(err) {
		s.metDamage = true
	}
	return s.explain(err)
}

// noticeOtherWriters forgets what another process may have made untrue.
func (tx *transaction) noticeOtherWriters() error {
	var version int64
	if err := tx.get("PRAGMA data_version", nil, &version); err != nil || version == tx.store.dataVersion {
		return err
	}
	format, err := tx.format()
	if err != nil {
		return err
	}
	if err := tx.store.formats.accept(format); err != nil {
		return err
	}
	tx.store.dataVersion = version
	clear(tx.store.histories)
	return nil
}

// patiently repeats an attempt while another process has the file locked.
func patiently(ctx context.Context, attempt func() error) error {
	for deadline := time.Now().Add(busyTimeout); ; {
		if err := attempt(); sqliteCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		if err := sleep(ctx, time.Millisecond); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
