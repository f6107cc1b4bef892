package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ErrNoState is wrapped by the error of an operation that needs a state file.
var ErrNoState = errors.New("there is no state file")

type access int

const (
	readOnly access = iota
	writeExisting
	writeOrCreate
)

// Open opens the state file for writing, and creates it if it is missing.
func Open(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, writeOrCreate, released)
}

// OpenExisting is [Open], but fails with [ErrNoState] if the file is missing.
func OpenExisting(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, writeExisting, released)
}

// OpenReadOnly changes nothing on disk. A missing file is an empty state.
func OpenReadOnly(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, readOnly, released)
}

// OpenMemory returns an empty state that lasts until it is closed.
func OpenMemory(ctx context.Context) (*Store, error) {
	s := &Store{name: "in memory", formats: released}
	if err := s.load(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func open(ctx context.Context, path string, mode access, formats migrations) (*Store, error) {
	s := &Store{name: path, readOnly: mode == readOnly, formats: formats, created: mode == writeOrCreate && !exists(path)}
	err := inspect(path, formats, mode == writeOrCreate)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && mode == writeExisting:
		return nil, fmt.Errorf("%w at %s; run this where vrb runs, or name the file with -state or VRB_STATE", ErrNoState, path)
	case missing:
		err = nil
	case err == nil:
		s.path, err = resolve(path)
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if err := s.load(ctx); err != nil {
		err = errors.Join(err, s.Close())
		if file, failure := os.Stat(s.path); s.created && failure == nil && file.Size() == 0 {
			err = errors.Join(err, os.Remove(s.path))
		}
		return nil, err
	}
	return s, nil
}

// load connects to the database and brings it to the newest format.
func (s *Store) load(ctx context.Context) error {
	uri := memoryURI
	if s.path != "" {
		uri = fileURI(s.path)
	}
	if err := s.connect(ctx, uri); err != nil {
		return s.explain(err)
	}
	if s.path != "" && !s.readOnly {
		if err := s.withConnection(ctx, (*transaction).prepareToWrite); err != nil {
			return err
		}
	}
	var format int
	err := s.read(ctx, func(tx *transaction) (err error) {
		format, err = tx.format()
		if err != nil || s.opened == nil {
			return err
		}
		return tx.checkPages()
	})
	if err == nil && format < s.formats.newest() {
		err = s.writeOwnCopy(ctx, s.formats.run)
	}
	if err != nil || s.readOnly && format == 0 {
		return err // a state that was never written has no lineage
	}
	return s.read(ctx, func(tx *transaction) error { return tx.get("SELECT lineage FROM meta", nil, &s.lineage) })
}

func (s *Store) connect(ctx context.Context, uri string) (err error) {
	s.statements, s.histories = map[string]*sql.Stmt{}, historyCache{}
	if s.db, err = sql.Open("sqlite", uri); err == nil {
		s.conn, err = s.db.Conn(context.WithoutCancel(ctx))
	}
	return err
}

func (tx *transaction) prepareToWrite() (err error) {
	if tx.store.opened, err = os.Stat(tx.store.path); err != nil {
		return err
	}
	// A commit is the removal of the journal. With less than EXTRA that is not
	// synced, and after a power cut the journal would take the commit back.
	return patiently(tx.ctx, func() error { return tx.exec("PRAGMA synchronous = EXTRA") })
}
