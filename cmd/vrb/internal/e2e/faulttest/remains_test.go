//go:build real && linux

package faulttest

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite"
)

// remains is a copy of a state as a process left it. It is read with SQL, so
// that vrb is not checked against itself, and the original is left for vrb to mend.
type remains struct {
	*workspace
	db *sql.DB
	// journal is whether a write was under way, and hot whether it may have reached the file.
	journal, hot bool
}

func (w *workspace) remains() remains {
	w.Helper()
	r, path := remains{workspace: w}, filepath.Join(w.dir, "remains.db")
	must(w.T, os.WriteFile(path, w.read(w.state), 0o600))
	journal, err := os.ReadFile(w.state + "-journal")
	if r.journal = !errors.Is(err, fs.ErrNotExist); r.journal {
		r.hot = len(journal) > 0 && !bytes.HasPrefix(journal, []byte{0})
		must(w.T, errors.Join(err, os.WriteFile(path+"-journal", journal, 0o600)))
	}
	r.db, err = sql.Open("sqlite", path)
	must(w.T, err)
	return r
}

func (r remains) close() {
	path := filepath.Join(r.dir, "remains.db")
	must(r.T, errors.Join(r.db.Close(), os.Remove(path), os.RemoveAll(path+"-journal")))
}

// examine looks at the state as it is now.
func (w *workspace) examine(look func(remains)) {
	w.Helper()
	r := w.remains()
	defer r.close()
	look(r)
}

// rows gives each row as its columns, with spaces between.
func (r remains) rows(query string) (lines []string) {
	r.Helper()
	rows, err := r.db.Query(query)
	must(r.T, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(r.T, err)
	cells, into := make([]string, len(columns)), make([]any, len(columns))
	for i := range into {
		into[i] = new(sql.NullString)
	}
	for rows.Next() {
		must(r.T, rows.Scan(into...))
		for i := range cells {
			cells[i] = into[i].(*sql.NullString).String
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	must(r.T, rows.Err())
	return lines
}

func (r remains) has(rows string) bool { return len(r.rows("SELECT 1 FROM "+rows+" LIMIT 1")) > 0 }

func (r remains) isSound() bool {
	var verdict string
	return r.db.QueryRow("PRAGMA integrity_check").Scan(&verdict) == nil && verdict == "ok"
}

func (r remains) wantSound() {
	r.Helper()
	if !r.isSound() || r.has("pragma_foreign_key_check") {
		r.Fatal("the state is damaged:", r.rows("PRAGMA integrity_check"), r.rows("PRAGMA foreign_key_check"))
	}
}

// settled lists the rows that nothing may change any more.
func (r remains) settled() (rows []string) {
	for _, table := range []string{"applies", "changes", "steps"} {
		rows = append(rows, r.rows("SELECT '"+table+"', * FROM "+table+" WHERE ended_ms IS NOT NULL")...)
	}
	return slices.Concat(rows, r.samples(), r.rows("SELECT * FROM meta"))
}

func (r remains) samples() []string {
	return slices.Concat(r.rows("SELECT * FROM topology_samples"), r.rows("SELECT * FROM worker_samples"))
}

func (r remains) wantKept(earlier []string) {
	r.Helper()
	now := slices.Sorted(slices.Values(r.settled()))
	for _, row := range earlier {
		if _, kept := slices.BinarySearch(now, row); !kept {
			r.Fatal("lost or altered:", row)
		}
	}
}

func (r remains) wantNothingOpen() {
	r.Helper()
	for _, rows := range []string{"applies WHERE ended_ms IS NULL", "changes WHERE ended_ms IS NULL", "steps WHERE ended_ms IS NULL", "loose_ends"} {
		if r.has(rows) {
			r.Fatal("still open:", r.rows("SELECT * FROM "+rows))
		}
	}
}

// wantRestorable wants the first limit on record, and no other, for each worker that has lost it.
func (r remains) wantRestorable(first, live limits) {
	r.Helper()
	for name, limit := range first {
		recorded := r.rows("SELECT DISTINCT first_limit_m FROM instances WHERE worker = '" + name + "'")
		if !slices.Equal(recorded, []string{fmt.Sprint(limit)}) && (len(recorded) > 0 || live[name] != limit) {
			r.Fatalf("%s came with %dm and has %dm, but the limit to restore is %v", name, limit, live[name], recorded)
		}
	}
}

// wantExplained follows the journal's steps from the first limits to the live ones.
func (r remains) wantExplained(first, live limits) {
	r.Helper()
	for name, limit := range first {
		possible := []int{limit}
		steps := r.rows("SELECT from_limit_m, to_limit_m, outcome = 'done' FROM steps WHERE target = '" + name + "' ORDER BY id")
		for _, step := range steps {
			var from, to int
			var done bool
			_, err := fmt.Sscan(step, &from, &to, &done)
			if must(r.T, err); !slices.Contains(possible, from) {
				r.Fatalf("no step gave %s the %dm that a later one found: %q", name, from, steps)
			}
			if possible = []int{to}; !done {
				possible = append(possible, from)
			}
		}
		if !slices.Contains(possible, live[name]) {
			r.Fatalf("%s has %dm, but the journal leads to %v", name, live[name], possible)
		}
	}
}
