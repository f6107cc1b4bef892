package state

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"
)

// Lock names one of a state's two locks. Each dies with the process that holds it.
type Lock string

// The locks.
const (
	WatchLock Lock = "watch" // held while intervals are observed
	ApplyLock Lock = "apply" // held while limits are changed
)

const (
	lockRetry = 10 * time.Millisecond
	// leastLockWait outlasts the instant for which [Store.Holder] takes a lock.
	leastLockWait = 5 * lockRetry
)

// Holder is the process that holds a lock. It is zero if that has not yet signed it.
type Holder struct {
	Command string    `json:"command"`
	PID     int       `json:"pid"`
	Host    string    `json:"host"`
	Since   time.Time `json:"since"`
}

func (h Holder) String() string {
	if h.PID == 0 {
		return "another process"
	}
	return fmt.Sprintf("vrb %s (process %d on %s, since %s)", h.Command, h.PID, h.Host, h.Since.Format(time.RFC3339))
}

// LockedError says who holds a lock that could not be taken.
type LockedError struct {
	Lock   Lock
	Holder Holder
}

func (e *LockedError) Error() string {
	advice := "try again when it ends, or wait with -lock-timeout"
	if e.Lock == WatchLock {
		advice = "only one watch or observe can run on a state"
	}
	return fmt.Sprintf("the %s lock is held by %s; %s", e.Lock, e.Holder, advice)
}

// locker is where locks are kept.
type locker interface {
	// try returns a nil unlock if another holds the lock.
	try(Lock, Holder) (unlock func(), err error)
	holder(Lock) (Holder, bool, error)
}

func (s *Store) locker() locker {
	if s.path == "" {
		return &s.locks
	}
	return fileLocks(s.path)
}

// Lock takes a lock for a command such as "apply". After waiting for timeout
// it fails with a [LockedError].
func (s *Store) Lock(ctx context.Context, lock Lock, command string, timeout time.Duration) (unlock func(), err error) {
	if s.readOnly {
		return nil, s.explain(errReadOnly)
	}
	release, err := await(ctx, s.locker(), lock, command, max(timeout, leastLockWait))
	if err != nil {
		return nil, s.explain(err)
	}
	return sync.OnceFunc(release), nil
}

func await(ctx context.Context, locks locker, lock Lock, command string, timeout time.Duration) (unlock func(), err error) {
	host, _ := os.Hostname() // the process ID will do without it
	for start := time.Now(); ; {
		self := Holder{Command: command, PID: os.Getpid(), Host: host, Since: time.Now().UTC()}
		if unlock, err := locks.try(lock, self); err != nil || unlock != nil {
			return unlock, err
		}
		if time.Since(start) >= timeout {
			holder, _, err := locks.holder(lock)
			if err != nil {
				return nil, err
			}
			return nil, &LockedError{Lock: lock, Holder: holder}
		}
		if err := sleep(ctx, lockRetry); err != nil {
			return nil, fmt.Errorf("wait for the %s lock: %w", lock, err)
		}
	}
}

// Holder returns who holds a lock now, if anyone does. It creates no file.
func (s *Store) Holder(lock Lock) (holder Holder, held bool, err error) {
	holder, held, err = s.locker().holder(lock)
	return holder, held, s.explain(err)
}

// memoryLocks maps each held [Lock] of a state with no file to its [Holder].
type memoryLocks struct{ held sync.Map }

func (m *memoryLocks) try(lock Lock, self Holder) (func(), error) {
	if _, taken := m.held.LoadOrStore(lock, self); taken {
		return nil, nil
	}
	return func() { m.held.Delete(lock) }, nil
}

func (m *memoryLocks) holder(lock Lock) (Holder, bool, error) {
	value, _ := m.held.Load(lock)
	holder, held := value.(Holder)
	return holder, held, nil
}
