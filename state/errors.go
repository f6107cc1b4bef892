package state

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	errReadOnly = errors.New("it was opened only for reading")
	errClosed   = errors.New("it is closed")
	errReplaced = errors.New("it has been moved, removed or replaced since it was opened; start vrb again")
	errDamaged  = errors.New("it is damaged")
)

var errForeign = errors.New("it is not a vrb state file, and was left untouched; name another with -state or VRB_STATE")

func damaged(cause string) error {
	return fmt.Errorf("%w (%s), and was left untouched; restore a backup, or move it away to start afresh", errDamaged, cause)
}

func isDamage(err error) bool { return errors.Is(err, errDamaged) || isCorruption(err) }

func isCorruption(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// sqliteCode is the primary result code of an error from SQLite, or else 0.
func sqliteCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

// explain names the state in an error, and says what to do about SQLite's.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	switch code := sqliteCode(err); {
	case isCorruption(err):
		err = damaged(err.Error())
	case code == sqlite3.SQLITE_BUSY:
		err = fmt.Errorf("another program has kept it locked for %v: %w", busyTimeout, err)
	case code == sqlite3.SQLITE_FULL:
		err = fmt.Errorf("the disk is full, so nothing was written; free some space or lower quotas.retention: %w", err)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN:
		err = fmt.Errorf("check that it has not been moved, and that it and its directory are writable: %w", err)
	}
	return fmt.Errorf("state %s: %w", s.name, err)
}
