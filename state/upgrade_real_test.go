//go:build real && unix

package state

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

var (
	kills = flag.Int("kills", 3, "how many upgrades to kill")
	seed  = flag.Uint64("seed", 1, "chooses the moments")
)

const upgraderState = "VRB_TEST_UPGRADER_STATE"

// imagined has one more format, which rewrites every sample, and would show if it ran twice.
var imagined = append(slices.Clip(released), `ALTER TABLE workers ADD COLUMN note TEXT;
	UPDATE topology_samples SET window_ms = window_ms * 2 WHERE topology != 'etl';
	UPDATE worker_samples SET guard_raises = guard_raises + 7 WHERE topology != 'etl'`)

func TestKilledUpgrade(t *testing.T) {
	if path := os.Getenv(upgraderState); path != "" {
		check(must(open(ctx, path, writeExisting, imagined)).Close())
		return
	}
	s, path := onDisk(t)
	old := minutes("big", 1, 5000, tenWorkers...) // more than SQLite's cache holds
	check(s.Record(ctx, old...))
	populate(s)
	check(s.Close())
	original := must(os.ReadFile(path))
	upgraded := minutes("big", 1, 5000, tenWorkers...)
	for i := range upgraded {
		upgraded[i].Window *= 2
		for j := range upgraded[i].Workers {
			upgraded[i].Workers[j].GuardRaises = 7
		}
	}

	random, length := rand.New(rand.NewPCG(*seed, 0)), upgradeUntil(path, func(time.Duration) bool { return false }).lasted
	var landed, late, inWrite, hot, stamped int
	for landed < *kills {
		check(os.WriteFile(path, original, 0o600))
		delay := time.Duration(random.Int64N(int64(length)))
		due := func(lasted time.Duration) bool { return lasted >= delay }
		if (landed+late)%3 == 0 { // the commit is brief, and the only time when the header is ahead
			due = func(time.Duration) bool { return formatOnDisk(path) == len(imagined) }
		}
		if !upgradeUntil(path, due).killed {
			if late++; late > 10+3**kills {
				t.Fatal("too many kills came too late")
			}
			continue
		}
		landed++
		journal, _ := os.ReadFile(journalOf(path))
		committed := !exists(journalOf(path)) && formatOnDisk(path) == len(imagined)
		for counter, hit := range map[*int]bool{&inWrite: journal != nil, &hot: len(journal) > 0 && journal[0] != 0, &stamped: !committed && formatOnDisk(path) == len(imagined)} {
			if hit {
				*counter++
			}
		}
		if !committed { // the release from before must still open it
			earlier := filepath.Join(t.TempDir(), "vrb.db")
			check(os.WriteFile(earlier, must(os.ReadFile(path)), 0o600))
			check(os.WriteFile(earlier+"-journal", journal, 0o600))
			s, err := Open(ctx, earlier)
			equal(t, err, nil)
			check(s.Close())
			equal(t, string(must(os.ReadFile(earlier))) == string(original), true)
		}
		s := must(open(ctx, path, writeExisting, imagined))
		check(s.Check(ctx))
		wantPopulated(t, s)
		equal(t, reflect.DeepEqual(must(s.Observations(ctx, "big", Span{})), upgraded), true)
		check(s.Close())
	}
	t.Logf("%d kills hit a live process (%d more came too late): %d inside the write, %d of those with a hot journal, %d with the new format in the header",
		landed, late, inWrite, hot, stamped)
}

type upgradeRun struct {
	lasted time.Duration // from when its journal appeared
	killed bool
}

// upgradeUntil has a child process upgrade a file, and sends it SIGKILL when that is due.
func upgradeUntil(path string, due func(lasted time.Duration) bool) upgradeRun {
	child := exec.Command(os.Args[0], "-test.run=^TestKilledUpgrade$")
	child.Env = append(os.Environ(), upgraderState+"="+path)
	check(child.Start())
	ended := make(chan error)
	go func() { ended <- child.Wait() }()
	for began := (time.Time{}); ; {
		select {
		case err := <-ended:
			if child.ProcessState.Exited() {
				check(err)
			}
			return upgradeRun{time.Since(began), !child.ProcessState.Exited()}
		case <-time.After(200 * time.Microsecond):
		}
		if began.IsZero() && exists(journalOf(path)) {
			began = time.Now()
		}
		if !began.IsZero() && due(time.Since(began)) {
			_ = child.Process.Kill() // it may have ended
		}
	}
}

func formatOnDisk(path string) int {
	file, header := must(os.Open(path)), make([]byte, headerSize)
	defer file.Close()
	must(file.Read(header))
	return formatIn(header)
}
