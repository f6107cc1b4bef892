package state

import (
	"database/sql"
	"errors"
	"io/fs"
	"sync"
)

// Store is an open state. It is safe for concurrent use.
type Store struct {
	name     string // for messages
	path     string // resolved; empty where there is no file
	readOnly bool
	copied   bool        // a reader has gone on with a copy in memory
	created  bool        // the file, by this store
	opened   fs.FileInfo // nil where there is no file to write
	formats  migrations
	lineage  string
	locks    memoryLocks // used where there is no file

	mu          sync.Mutex // held through each transaction
	db          *sql.DB
	conn        *sql.Conn
	statements  map[string]*sql.Stmt
	dataVersion int64 // changes when another connection commits
	histories   historyCache
	metDamage   bool // since the last check that passed
}

// Close closes the file. It releases no lock.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return nil
	}
	var errs []error
	for _, statement := range s.statements {
		errs = append(errs, statement.Close())
	}
	errs = append(errs, s.conn.Close(), s.db.Close())
	s.conn = nil
	return errors.Join(errs...)
}

// Lineage tells this state from every other. It is "" for a missing file.
func (s *Store) Lineage() string { return s.lineage }
