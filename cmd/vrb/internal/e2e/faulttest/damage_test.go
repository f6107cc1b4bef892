//go:build real && linux

package faulttest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"testing"
)

const pageSize = 4096

func randomPage(file []byte, random *rand.Rand) []byte {
	return file[pageSize*(1+random.IntN(len(file)/pageSize-1)):][:pageSize]
}

func scramble(data []byte, random *rand.Rand) {
	for i := range data {
		data[i] = byte(random.Uint32())
	}
}

var damages = []struct {
	name, cause string
	do          func(file []byte, random *rand.Rand) []byte
}{
	{"cut at a page", "damaged", func(f []byte, r *rand.Rand) []byte { return f[:pageSize*(1+r.IntN(len(f)/pageSize-1))] }},
	{"cut within a page", "damaged", func(f []byte, r *rand.Rand) []byte { return f[:len(f)-1-r.IntN(pageSize-1)] }},
	{"a page of zeros", "damaged", func(f []byte, r *rand.Rand) []byte { clear(randomPage(f, r)); return f }},
	{"a page of garbage", "damaged", func(f []byte, r *rand.Rand) []byte { scramble(randomPage(f, r), r); return f }},
	{"a flipped byte", "damaged", func(f []byte, r *rand.Rand) []byte { randomPage(f, r)[r.IntN(pageSize)] ^= 0xff; return f }},
	{"all garbage", "not a vrb state file", func(f []byte, r *rand.Rand) []byte { scramble(f, r); return f }},
}

// spoil damages the state in place. It tries until SQLite can tell, since a
// flipped byte may be unused, or turn one good value into another.
func (w *workspace) spoil(sound []byte, damage func([]byte, *rand.Rand) []byte, random *rand.Rand) {
	draft := *w
	draft.state += ".draft"
	for seen := false; !seen; {
		must(w.T, os.WriteFile(draft.state, damage(bytes.Clone(sound), random), 0o600))
		draft.examine(func(r remains) { seen = !r.isSound() || len(w.read(draft.state))%pageSize != 0 })
	}
	must(w.T, os.WriteFile(w.state, w.read(draft.state), 0o600))
}

func TestADamagedStateIsNeverWritten(t *testing.T) {
	for size, minutes := range map[string]int{"small": 60, "large": 2500} {
		t.Run(size, func(t *testing.T) {
			startWorkers(t)
			w, random := newWorkspace(t), seeded(t)
			w.settle(minutes)
			sound := w.read(w.state)
			commands := slices.Concat(writers, []string{"watch -for 1s", "state backup copy.db"})
			for i, damage := range damages {
				t.Log(damage.name)
				lines := commands
				if !*thorough {
					lines = commands[i*len(commands)/len(damages) : (i+1)*len(commands)/len(damages)]
				}
				w.spoil(sound, damage.do, random)
				w.wantRefusals(damage.cause, lines...)
			}
			must(t, os.WriteFile(w.state, sound, 0o600))
			w.run("resume")
			w.run(apply)
			w.wantLimits("with the state restored", nextPins)
		})
	}
}

func TestDamageUnderARunningWatch(t *testing.T) {
	startWorkers(t)
	w := newWorkspace(t)
	w.settle(2500)
	w.configure(pinned(settledPins))
	w.run("resume")
	var page int64
	w.examine(func(r remains) { // one that each pass writes first
		must(t, r.db.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 'topology_samples'").Scan(&page))
	})
	watch := w.watch()
	watch.awaitPasses(2) // it now rests for a second

	file, err := os.OpenFile(w.state, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(make([]byte, pageSize), (page-1)*pageSize)
	must(t, err)
	const changeCounter = 24 // another value there has SQLite drop its cache, as another command's write would
	_, err = file.WriteAt([]byte{0x7f}, changeCounter)
	must(t, errors.Join(err, file.Close()))
	damaged := w.read(w.state)
	w.configure(pinned(limits{"parse": 100, "enrich": 100, "publish": 100}))
	watch.awaitHealth(http.StatusServiceUnavailable, "nothing is cut")
	watch.awaitPasses(2)
	w.wantLimits("with the state damaged", settledPins)
	if !bytes.Equal(w.read(w.state), damaged) || !says(watch.stderr.String(), "damaged") {
		t.Error("watch wrote to the damaged state, or did not say why not")
	}
}
