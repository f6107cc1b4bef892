package faultsim

import (
	"context"
	"sync"

	"modernc.org/sqlite"

	"github.com/vrebalance/vrb/state"
)

// mayCommit decides whether SQLite commits a transaction, or rolls it back.
func (t *trial) mayCommit() bool {
	if !t.mu.TryLock() { // a check that reads the state is waiting for this very connection
		return !t.killed.Load()
	}
	defer t.mu.Unlock()
	p := t.process
	if p == nil || p.isDead() {
		return p == nil
	}
	f, risk := diskFull, t.storm.writeRisk
	if p.moving { // moves are rare
		risk = 0.04
	}
	if _, full := t.suffers(diskFull, ""); !full {
		f = p.fate(risk, writeFaults...)
	}
	if f == killedBeforeWrite || f == killedAfterWrite {
		p.kill()
	}
	commits := f == "" || f == killedAfterWrite
	if !commits {
		p.failedWrites, p.lastFailedWrite = p.failedWrites+1, p.age()
	}
	return commits
}

// opening passes a trial to the driver's hook, which is global.
var opening struct {
	sync.Mutex
	trial *trial
}

func init() {
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		t := opening.trial
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() (rollBack int32) {
			if t.mayCommit() {
				return 0
			}
			return 1
		})
		return nil
	})
}

// openStore keeps the state in memory if there is no path.
func (t *trial) openStore(path string) (*state.Store, error) {
	opening.Lock()
	defer opening.Unlock()
	if opening.trial = t; path == "" {
		return state.OpenMemory(context.Background())
	}
	return state.Open(context.Background(), path)
}
